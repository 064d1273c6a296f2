//! Signals about the model's provider and the context window.

use std::sync::LazyLock;

use pulse_base::units::count;
use regex::bytes::Regex;

use super::signal::Finding;
use crate::Conversation;
use crate::conversation::{Event, Kind, pattern};

static RATE_LIMIT_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b429\b | rate.?limit | (usage|your|hour|weekly|session) limit | quota | too many requests | resource.exhausted",
    )
});

pub(super) fn rate_limit(conversation: &Conversation) -> Option<Finding<'_>> {
    let limits: Vec<_> =
        provider_errors(conversation).filter(|(_, error)| is_rate_limit(error)).collect();
    let label = format!("A rate or usage limit was hit {}", count(limits.len(), "time"));
    (!limits.is_empty()).then(|| Finding::new(label, limits))
}

pub(super) fn provider_error(conversation: &Conversation) -> Option<Finding<'_>> {
    let errors: Vec<_> =
        provider_errors(conversation).filter(|(_, error)| !is_rate_limit(error)).collect();
    let label = format!("{} to the model failed", count(errors.len(), "request"));
    (!errors.is_empty()).then(|| Finding::new(label, errors))
}

pub(super) fn repeated_compaction(conversation: &Conversation) -> Option<Finding<'_>> {
    let is_compaction = |event: &&Event| matches!(event.kind, Kind::Compaction);
    let compactions: Vec<_> = conversation.events.iter().filter(is_compaction).collect();
    let label = format!("The context was compacted {} times", compactions.len());
    let evidence = compactions.iter().map(|event| (*event, "context compacted"));
    (compactions.len() >= 2).then(|| Finding::new(label, evidence))
}

pub(super) fn provider_errors(conversation: &Conversation) -> impl Iterator<Item = (&Event, &str)> {
    conversation.events.iter().filter_map(|event| match &event.kind {
        Kind::ProviderError(message) => Some((event, &**message)),
        _ => None,
    })
}

fn is_rate_limit(error: &str) -> bool {
    RATE_LIMIT_ERROR.is_match(error.as_bytes())
}
