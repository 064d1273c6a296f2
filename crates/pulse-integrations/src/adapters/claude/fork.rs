//! Finds the output of Pulse that a forked session inherited.
//!
//! The event does not name the parent, and the fork's own transcript often does not exist until its
//! first turn. But the event gives the time and the token count of the last response, which
//! identify the parent's transcript in the same folder. If they do not, Pulse sends everything
//! again.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use crate::hook::{Input, last_lines};

const MAX_CANDIDATES: usize = 6;
/// Allows for rounding, and for the delay between Claude Code's measurement and the hook.
const TIME_TOLERANCE: SignedDuration = SignedDuration::from_secs(15);

pub(super) fn inherited(input: &Input, now: Timestamp) -> Option<String> {
    let own = input.transcript_path.as_deref()?;
    let transcript = if own.exists() { own.to_owned() } else { parent(own, input, now)? };
    let mut inherited = String::new();
    for line in last_lines(&transcript, &["hook_additional_context", "compact_boundary"]) {
        if line["subtype"] == "compact_boundary" {
            inherited.clear();
        } else if line["attachment"]["type"] == "hook_additional_context" {
            let texts = line["attachment"]["content"].as_array().into_iter().flatten();
            inherited.extend(texts.filter_map(Value::as_str).flat_map(|text| [text, "\n"]));
        }
    }
    Some(inherited)
}

fn parent(own: &Path, input: &Input, now: Timestamp) -> Option<PathBuf> {
    let ago = SignedDuration::from_secs(input.seconds_since_last_response.as_i64()?);
    let (responded, tokens) = (now.checked_sub(ago).ok()?, input.context_tokens.as_u64()?);

    let siblings = own.parent()?.read_dir().ok()?.flatten();
    let mut candidates: Vec<(Timestamp, PathBuf)> = siblings
        .filter_map(|file| {
            Some((file.metadata().ok()?.modified().ok()?.try_into().ok()?, file.path()))
        })
        .filter(|(written, path)| {
            responded.duration_since(*written) < TIME_TOLERANCE && path.is_file()
        })
        .collect();
    candidates.sort();

    let mut matching = candidates.into_iter().take(MAX_CANDIDATES).filter(|(_, path)| {
        last_response(path).is_some_and(|(at, left)| {
            left == tokens && at.duration_since(responded).abs() < TIME_TOLERANCE
        })
    });
    matching.next().filter(|_| matching.next().is_none()).map(|(_, path)| path)
}

/// The time of the last response, and the context's size in tokens after it.
fn last_response(transcript: &Path) -> Option<(Timestamp, u64)> {
    let lines = last_lines(transcript, &[r#""type":"assistant""#]);
    let line = lines.iter().rfind(|line| line["type"] == "assistant")?;
    let kinds = ["input", "cache_creation_input", "cache_read_input", "output"];
    let counts = kinds.map(|kind| line["message"]["usage"][format!("{kind}_tokens")].as_u64());
    Some((line["timestamp"].as_str()?.parse().ok()?, counts.into_iter().flatten().sum()))
}
