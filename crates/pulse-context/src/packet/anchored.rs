//! Finds the knowledge records that are anchored to the code that a packet points at.

use pulse_base::has_word;
use pulse_store::knowledge::{Anchor, Kind};

use crate::{Hit, Pulse};

/// Each record's id with the anchor that matched, in the order of the `pointers`.
pub(super) fn find(pulse: &Pulse, pointers: &[Hit], prompt: &str) -> Vec<(String, String)> {
    if pointers.is_empty() {
        return Vec::new();
    }
    let is_file_of = |hit: &Hit, anchor: &Anchor| {
        hit.repo.as_ref() == Some(&anchor.repo) && hit.path.as_ref() == Some(&anchor.path)
    };
    let rank = |anchor: &Anchor| {
        pointers.iter().position(|hit| is_file_of(hit, anchor) && is_about(anchor, hit, prompt))
    };
    // If the knowledge cannot be listed, the summary of the rules reports it.
    let records = pulse.location().anchored_knowledge().unwrap_or_default().into_iter();
    let mut found: Vec<_> = records
        .filter(|record| record.kind != Kind::Rule)
        .filter_map(|record| {
            let ranked = record.anchors.iter().filter_map(|it| Some((rank(it)?, it.to_string())));
            Some((ranked.min()?, record.id))
        })
        .collect();
    found.sort();
    found.into_iter().map(|((_, anchor), id)| (id, anchor)).collect()
}

/// A match elsewhere in the file does not make a symbol relevant, unless the prompt names it.
fn is_about(anchor: &Anchor, hit: &Hit, prompt: &str) -> bool {
    let Some(name) = anchor.plain_symbol() else { return true };
    let texts = [hit.title.as_deref().unwrap_or_default(), &hit.excerpt, prompt];
    texts.iter().any(|text| has_word(text, name))
}
