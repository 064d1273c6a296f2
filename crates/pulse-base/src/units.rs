//! Counts, sizes and ages, formatted for messages.

use indicatif::{DecimalBytes, HumanCount, HumanDuration};
use jiff::Timestamp;

/// "12,345".
pub fn number(n: impl TryInto<u64>) -> String {
    HumanCount(n.try_into().unwrap_or(0)).to_string()
}

/// "1 file", "1,200 files", "2 repositories".
pub fn count(n: impl TryInto<u64>, noun: &str) -> String {
    let n = n.try_into().unwrap_or(0);
    let stem = noun.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u']));
    match (n, stem) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", number(n)),
        (_, None) => format!("{} {noun}s", number(n)),
    }
}

/// "1.20 MB".
pub fn bytes(n: impl TryInto<u64>) -> String {
    DecimalBytes(n.try_into().unwrap_or(0)).to_string()
}

/// "3 minutes ago".
pub fn ago(then: Timestamp, now: Timestamp) -> String {
    match now.duration_since(then) {
        elapsed if elapsed.as_secs() < 5 => "just now".to_owned(),
        elapsed => format!("{} ago", HumanDuration(elapsed.unsigned_abs())),
    }
}
