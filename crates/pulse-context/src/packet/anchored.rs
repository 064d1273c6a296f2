//! Knowledge that comes with the code that it is anchored to, whatever its own words.

use pulse_store::knowledge::{Anchor, Effort, Kind};

use super::{Item, Offer};
use crate::{Hit, Pulse};

const MOST_ANCHORED: usize = 3;

impl Pulse {
    /// The records that are anchored to the code on offer, those of the best pointers first.
    pub(super) fn offer_anchored(&self, offer: &mut Offer, prompt: &str) {
        let places: Vec<Hit> = offer.places().cloned().collect();
        if places.is_empty() {
            return;
        }
        let is_file_of = |hit: &Hit, anchor: &Anchor| {
            hit.repo.as_ref() == Some(&anchor.repo) && hit.path.as_ref() == Some(&anchor.path)
        };
        let best_place = |anchor: &Anchor| {
            places.iter().position(|hit| is_file_of(hit, anchor) && is_about(anchor, hit, prompt))
        };

        // Knowledge that cannot be listed is reported where the rules are announced.
        let mut relevant: Vec<_> = (self
            .location()
            .anchored_knowledge()
            .unwrap_or_default()
            .into_iter())
        .filter(|record| record.kind != Kind::Rule && !offer.hits().any(|hit| hit.id == record.id))
        .filter_map(|record| {
            let ranked =
                record.anchors.iter().filter_map(|it| Some((best_place(it)?, it.to_string())));
            Some((ranked.min()?, record.id))
        })
        .collect();
        relevant.sort();

        for ((_, anchor), id) in relevant.into_iter().take(MOST_ANCHORED) {
            let Some(record) = self.deliverable_record(&id, Effort::Quick) else { continue };
            offer.omitted.retain(|omitted| omitted.id != id);
            let reasons = vec![format!("anchored to {anchor}")];
            self.offer_record(offer, &record, Item { hit: Hit::of_record(&record), reasons });
        }
    }
}

/// A match elsewhere in the file does not make a symbol relevant, unless the prompt names it.
fn is_about(anchor: &Anchor, hit: &Hit, prompt: &str) -> bool {
    let Some(name) = anchor.plain_symbol() else { return true };
    let texts = [hit.title.as_deref().unwrap_or_default(), &hit.excerpt, prompt];
    texts.iter().any(|text| has_word(text, name))
}

fn has_word(text: &str, word: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(continues) && !text[at + word.len()..].starts_with(continues)
    })
}
