//! What a packet could hold, and how it is cut to its budget.

use jiff::Timestamp;
use pulse_store::{Record, RepoName, knowledge};
use pulse_syntax::mask_secrets;

use super::{Item, Omission, Omitted, Packet, pointers};
use crate::conversation::ProjectFile;
use crate::text::{Budget, Delivered, Entry, Mark, Section, fit, render};
use crate::{Hit, Pulse, hit, reader};

/// Pointers after the first few rank below the rules and purposes.
const LEADING_POINTERS: usize = 2;

#[derive(Default)]
pub(super) struct Draft {
    candidates: Vec<Candidate>,
    /// Matches in files that have changed, which are named without their lines.
    pub(super) stale: Vec<Hit>,
    pub(super) omitted: Vec<Omitted>,
    pub(super) pointer_candidates: Vec<pointers::Candidate>,
}

struct Candidate {
    entry: Entry,
    /// Set if the entry came from the index.
    item: Option<Item>,
}

impl Draft {
    pub(super) fn add(&mut self, entry: Entry) {
        self.push(entry, None);
    }

    /// A rule is never quoted, and neither is a record that the agent loads by itself.
    pub(super) fn add_record(&mut self, pulse: &Pulse, record: &Record, item: Item) {
        if record.kind == knowledge::Kind::Rule {
            return self.omit(&item.hit, Omission::Rule);
        }
        if reader::has_loaded(pulse, &item.hit) {
            return self.omit(&item.hit, Omission::Delivered);
        }
        let (label, body) = (hit::label(pulse, &item.hit), mask_secrets(&record.body));
        let mark = Mark::revised(&record.id, &format!("{label}\n{body}"));
        self.push(Entry::marked(Section::Knowledge, &label, &mark).with_body(&body), Some(item));
    }

    pub(super) fn omit(&mut self, hit: &Hit, reason: Omission) {
        let label = match (&hit.repo, &hit.path) {
            (Some(repo), Some(path)) => format!("{repo}:{path}"),
            _ => hit.title.clone().unwrap_or_default(),
        };
        self.omitted.push(Omitted { id: hit.id.clone(), reason, label });
    }

    pub(super) fn is_empty(&self) -> bool {
        self.candidates.is_empty()
    }

    pub(super) fn hits(&self) -> impl Iterator<Item = &Hit> {
        self.candidates.iter().filter_map(|candidate| Some(&candidate.item.as_ref()?.hit))
    }

    /// The hits in code and docs, stale ones included.
    pub(super) fn places(&self) -> impl Iterator<Item = &Hit> {
        self.hits().chain(&self.stale).filter(|hit| hit.path.is_some())
    }

    pub(super) fn repos(&self) -> impl Iterator<Item = &RepoName> {
        self.hits().filter_map(|hit| hit.repo.as_ref())
    }

    /// Called after the best matches are chosen, so that repeating a prompt does not send the
    /// next best ones.
    pub(super) fn drop_delivered(&mut self, held: &Delivered) {
        let known: Vec<_> =
            self.candidates.extract_if(.., |candidate| held.has(&candidate.entry)).collect();
        for item in known.into_iter().filter_map(|candidate| candidate.item) {
            self.omit(&item.hit, Omission::Delivered);
        }
    }

    /// Keeps the most important entries that fit `budget`.
    pub(super) fn into_packet(mut self, budget: Budget, indexed_at: Option<Timestamp>) -> Packet {
        let candidates = self.take_by_importance();
        let entries: Vec<_> = candidates.iter().map(|candidate| &candidate.entry).collect();
        let (mut sent, mut items) = (Vec::new(), Vec::new());
        for (fitted, candidate) in fit(&entries, budget).into_iter().zip(candidates) {
            match (fitted, candidate.item) {
                (Some(entry), item) => {
                    sent.push(entry);
                    items.extend(item);
                }
                (None, Some(item)) => self.omit(&item.hit, Omission::Budget),
                (None, None) => {}
            }
        }
        let text = render(&sent);
        let files = items.iter().filter_map(|item: &Item| ProjectFile::of_hit(&item.hit));
        let marks = sent.iter().map(Entry::mark).chain(files.map(|file| file.mark())).collect();
        Packet {
            bytes: text.len(),
            estimated_tokens: Budget::estimate_tokens(&text),
            text,
            budget: budget.in_tokens(),
            items,
            omitted: self.omitted,
            indexed_at,
            warnings: Vec::new(),
            candidates: self.pointer_candidates,
            marks,
        }
    }

    fn take_by_importance(&mut self) -> Vec<Candidate> {
        let mut pointers = 0;
        let mut importance = |section| match section {
            Section::Project | Section::Broken | Section::Failure | Section::Edited => 0,
            Section::Knowledge => 1,
            Section::Pointers => {
                pointers += 1;
                if pointers <= LEADING_POINTERS { 2 } else { 5 }
            }
            Section::Rules => 3,
            Section::Repositories | Section::Components | Section::Purposes => 4,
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

    pub(super) fn push(&mut self, entry: Entry, item: Option<Item>) {
        let mark = entry.mark();
        if !self.candidates.iter().any(|candidate| candidate.entry.mark() == mark) {
            self.candidates.push(Candidate { entry, item });
        }
    }

    pub(super) fn count(&self, section: Section) -> usize {
        self.candidates.iter().filter(|candidate| candidate.entry.section == section).count()
    }
}
