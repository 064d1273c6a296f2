//! What a forked session still holds of what Pulse said.
//!
//! A fork names no parent, and its own transcript is often not written until its first turn. But
//! the event says when the last response came and how many tokens it left, and that picks out the
//! parent's transcript from those beside it. In doubt the answer is "nothing", and all is resent.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::hook::{Input, last_lines};

const MOST_CANDIDATES: usize = 6;
/// Covers rounding, and the time from Claude Code's reckoning to the hook's.
const SLACK: SignedDuration = SignedDuration::from_secs(15);

pub(super) fn held(input: &Input, now: Timestamp) -> Option<String> {
    let own = input.transcript_path.as_deref()?;
    let transcript = if own.exists() { own.to_owned() } else { parent(own, input, now)? };
    let mut held = String::new();
    for line in last_lines(&transcript, &["hook_additional_context", "compact_boundary"]) {
        if line["subtype"] == "compact_boundary" {
            held.clear();
        } else if line["attachment"]["type"] == "hook_additional_context" {
            let texts = line["attachment"]["content"].as_array().into_iter().flatten();
            held.extend(texts.filter_map(Value::as_str).flat_map(|text| [text, "\n"]));
        }
    }
    Some(held)
}

fn parent(own: &Path, input: &Input, now: Timestamp) -> Option<PathBuf> {
    let ago = SignedDuration::from_secs(input.seconds_since_last_response.as_i64()?);
    let (responded, tokens) = (now.checked_sub(ago).ok()?, input.context_tokens.as_u64()?);

    let siblings = own.parent()?.read_dir().ok()?.flatten();
    let mut candidates: Vec<(Timestamp, PathBuf)> = siblings
        .filter_map(|file| {
            Some((file.metadata().ok()?.modified().ok()?.try_into().ok()?, file.path()))
        })
        .filter(|(written, path)| responded.duration_since(*written) < SLACK && path.is_file())
        .collect();
    candidates.sort();

    let mut matching = candidates.into_iter().take(MOST_CANDIDATES).filter(|(_, path)| {
        last_response(path)
            .is_some_and(|(at, left)| left == tokens && at.duration_since(responded).abs() < SLACK)
    });
    matching.next().filter(|_| matching.next().is_none()).map(|(_, path)| path)
}

/// When it came, and the size of the context after it.
fn last_response(transcript: &Path) -> Option<(Timestamp, u64)> {
    let lines = last_lines(transcript, &[r#""type":"assistant""#]);
    let line = lines.iter().rfind(|line| line["type"] == "assistant")?;
    let kinds = ["input", "cache_creation_input", "cache_read_input", "output"];
    let counts = kinds.map(|kind| line["message"]["usage"][format!("{kind}_tokens")].as_u64());
    Some((line["timestamp"].as_str()?.parse().ok()?, counts.into_iter().flatten().sum()))
}
