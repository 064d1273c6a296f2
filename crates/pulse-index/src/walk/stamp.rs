//! A hash of a file's size and times, which changes when the file may have.

use std::fs::Metadata;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A second write within one tick of the file system's clock would leave the same times behind.
const FINE_TICK: Duration = Duration::from_millis(20);
const COARSE_TICK: Duration = Duration::from_secs(2);

/// `None` for a file written so recently that its times prove nothing yet.
pub(super) fn stamp(path: &str, metadata: &Metadata, now: SystemTime) -> Option<u64> {
    let modified = since_epoch(metadata.modified().ok()?);
    let changed = status_change(metadata).unwrap_or(modified);
    let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
    let facts = [metadata.len(), modified.as_nanos() as u64, changed.as_nanos() as u64];
    let seed = xxh3_64_with_seed(path.as_bytes(), 0);
    (since_epoch(now).abs_diff(changed) > tick)
        .then(|| xxh3_64_with_seed(bytemuck::bytes_of(&facts), seed))
}

/// True if the file's times show that it was last written well before `time`.
pub(crate) fn is_unchanged_since(metadata: &Metadata, time: SystemTime) -> bool {
    let changed = status_change(metadata).or(metadata.modified().ok().map(since_epoch));
    changed.is_some_and(|changed| changed + COARSE_TICK < since_epoch(time))
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

/// Unlike mtime, ctime cannot be set back by a tool.
#[cfg(unix)]
fn status_change(metadata: &Metadata) -> Option<Duration> {
    use std::os::unix::fs::MetadataExt;
    Some(Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?))
}

#[cfg(not(unix))]
fn status_change(_: &Metadata) -> Option<Duration> {
    None
}
