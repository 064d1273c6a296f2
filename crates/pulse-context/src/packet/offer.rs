//! Gathering what a packet could hold, before the budget has its say.

use pulse_index::{Kind, Match};
use pulse_store::knowledge::Effort;
use pulse_store::{Record, RepoName, knowledge};
use pulse_syntax::mask_secrets;

use super::{Item, Omission, Omitted};
use crate::text::{Entry, Held, Mark, Section};
use crate::{Hit, Pulse};

const MOST_RECORDS: usize = 4;
const MOST_POINTERS: usize = 6;
/// Past the best few, a pointer is worth less than the rules or a purpose.
const LEADING_POINTERS: usize = 2;

#[derive(Default)]
pub(crate) struct Offer {
    candidates: Vec<Candidate>,
    /// Matches in files that have changed, which are named without their lines.
    stale: Vec<Hit>,
    pub(super) omitted: Vec<Omitted>,
}

pub(super) struct Candidate {
    pub(super) entry: Entry,
    /// For what was found in the index.
    pub(super) item: Option<Item>,
}

impl Offer {
    pub(crate) fn add(&mut self, entry: Entry) {
        self.push(entry, None);
    }

    pub(crate) fn omit(&mut self, hit: &Hit, reason: Omission) {
        let label = match (&hit.repo, &hit.path) {
            (Some(repo), Some(path)) => format!("{repo}:{path}"),
            _ => hit.title.clone().unwrap_or_default(),
        };
        self.omitted.push(Omitted { id: hit.id.clone(), reason, label });
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    pub(crate) fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.candidates.iter().filter_map(|candidate| Some(&candidate.item.as_ref()?.hit))
    }

    /// The code and docs on offer, stale or not.
    pub(super) fn places(&self) -> impl Iterator<Item = &Hit> {
        self.hits().chain(&self.stale).filter(|hit| hit.path.is_some())
    }

    pub(crate) fn repos(&self) -> impl Iterator<Item = &RepoName> {
        self.hits().filter_map(|hit| hit.repo.as_ref())
    }

    /// Done after the best are chosen, so that asking twice does not bring the next best.
    pub(super) fn withhold(&mut self, held: &Held) {
        let known: Vec<_> =
            self.candidates.extract_if(.., |candidate| held.has(&candidate.entry)).collect();
        for item in known.into_iter().filter_map(|candidate| candidate.item) {
            self.omit(&item.hit, Omission::Delivered);
        }
    }

    pub(super) fn take_by_importance(&mut self) -> Vec<Candidate> {
        let mut pointers = 0;
        let mut importance = |section| match section {
            Section::Project | Section::Failure => 0,
            Section::Knowledge => 1,
            Section::Pointers => {
                pointers += 1;
                if pointers <= LEADING_POINTERS { 2 } else { 5 }
            }
            Section::Rules => 3,
            Section::Repositories | Section::Purposes => 4,
            Section::Relationships => 6,
        };
        let mut ranked: Vec<_> = self
            .candidates
            .drain(..)
            .map(|candidate| (importance(candidate.entry.section), candidate))
            .collect();
        ranked.sort_by_key(|(importance, _)| *importance);
        ranked.into_iter().map(|(_, candidate)| candidate).collect()
    }

    pub(crate) fn push(&mut self, entry: Entry, item: Option<Item>) {
        let mark = entry.mark();
        if !self.candidates.iter().any(|candidate| candidate.entry.mark() == mark) {
            self.candidates.push(Candidate { entry, item });
        }
    }

    fn count(&self, section: Section) -> usize {
        self.candidates.iter().filter(|candidate| candidate.entry.section == section).count()
    }
}

impl Pulse {
    pub(super) fn offer_match(&self, offer: &mut Offer, found: &Match) {
        let reasons = found
            .signals
            .iter()
            .map(|part| format!("{} {:+.2}", part.signal, part.amount))
            .collect();
        if found.passage.kind == Kind::Knowledge {
            let Some(record) = self.deliverable_record(&found.passage.id, Effort::Quick) else {
                return;
            };
            let item =
                Item { hit: Hit { score: Some(found.score), ..Hit::of_record(&record) }, reasons };
            match found.clears_bar {
                false => offer.omit(&item.hit, Omission::Weak),
                true if offer.count(Section::Knowledge) >= MOST_RECORDS => {
                    offer.omit(&item.hit, Omission::Outranked)
                }
                true => self.offer_record(offer, &record, item),
            }
        } else {
            let item = Item { hit: Hit::of_match(found), reasons };
            match found.clears_bar {
                false => offer.omit(&item.hit, Omission::Weak),
                true if offer.count(Section::Pointers) >= MOST_POINTERS => {
                    offer.omit(&item.hit, Omission::Outranked)
                }
                true => self.offer_pointer(offer, item),
            }
        }
    }

    pub(crate) fn offer_record(&self, offer: &mut Offer, record: &Record, item: Item) {
        if record.kind == knowledge::Kind::Rule {
            return offer.omit(&item.hit, Omission::Rule);
        }
        if self.reader_has(&item.hit) {
            return offer.omit(&item.hit, Omission::Delivered);
        }
        let (label, body) = (self.label(&item.hit), mask_secrets(&record.body));
        let mark = Mark::revised(&record.id, &format!("{label}\n{body}"));
        offer.push(Entry::marked(Section::Knowledge, &label, &mark).with_body(&body), Some(item));
    }

    /// A file that has changed is still named, but its old lines and words are not.
    pub(crate) fn offer_pointer(&self, offer: &mut Offer, item: Item) {
        let (hit, label) = (&item.hit, self.label(&item.hit));
        if self.reader_has(hit) {
            return offer.omit(hit, Omission::Delivered);
        }
        if !hit.stale {
            return offer
                .push(Entry::marked(Section::Pointers, &label, &Mark::new(&hit.id)), Some(item));
        }
        offer.omit(hit, Omission::Stale);
        if hit.file.as_ref().is_some_and(|file| file.is_file()) {
            offer.add(Entry::new(Section::Pointers, &label));
            offer.stale.push(item.hit);
        }
    }
}
