//! The records that need a person's attention, each with the evidence to decide by.

use std::collections::BTreeSet;
use std::fs;

use pulse_base::Result;
use serde::Serialize;

use super::duplicates::Wording;
use super::{CodeChange, Filter, Record, Status, hash};
use crate::Location;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    #[serde(flatten)]
    pub record: Record,
    /// How the code of each outdated anchor has changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<CodeChange>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duplicate_of: Option<Duplicate>,
}

/// Another record that says nearly the same.
#[derive(Debug, Serialize)]
pub struct Duplicate {
    pub id: String,
    pub title: String,
    pub body: String,
}

/// The deliverable records, from which to find one's near-duplicate.
struct Originals {
    /// Confirmed ones first, then oldest first. Of two near-duplicates, the earlier is the original.
    records: Vec<(Record, Wording)>,
    kept_apart: BTreeSet<String>,
}

impl Location {
    /// The provisional records, those whose code has changed, and near-duplicates. Suggestions
    /// come last.
    pub fn knowledge_to_review(&self) -> Result<Vec<Review>> {
        let originals = Originals::of(self)?;
        let mut records = self.list_knowledge(&Filter::default())?.records;
        records.retain(Record::is_deliverable);
        records.extend(self.waiting_suggestions()?);
        let reviews = records.into_iter().map(|record| self.review_among(record, &originals));
        let is_due = |Review { record, duplicate_of, .. }: &Review| {
            record.status == Status::Provisional || record.is_outdated() || duplicate_of.is_some()
        };
        Ok(reviews.filter(is_due).collect())
    }

    /// Adds the evidence to a record whose anchors have been checked.
    pub fn review_of(&self, record: Record) -> Result<Review> {
        Ok(self.review_among(record, &Originals::of(self)?))
    }

    /// Stops treating two records as near-duplicates, on this machine.
    pub fn keep_apart(&self, id: &str, other: &str) -> Result<()> {
        let lock = self.project.home().lock_files()?;
        self.project.knowledge().mark_as_asked(&lock, &[pair_key(id, other)])
    }

    fn review_among(&self, record: Record, originals: &Originals) -> Review {
        Review {
            changes: self.code_changes(&record),
            duplicate_of: originals.find(&record),
            record,
        }
    }
}

impl Originals {
    fn of(location: &Location) -> Result<Self> {
        let knowledge = location.project.knowledge();
        let mut records = knowledge.list()?.records;
        records.retain(Record::is_deliverable);
        records.sort_by_cached_key(|record| {
            let modified = fs::metadata(&record.file).and_then(|it| it.modified()).ok();
            (record.proposed, record.status != Status::Confirmed, modified)
        });
        let wordings: Vec<_> = records.iter().map(Wording::of).collect();
        Ok(Self {
            records: records.into_iter().zip(wordings).collect(),
            kept_apart: knowledge.already_asked()?,
        })
    }

    fn find(&self, record: &Record) -> Option<Duplicate> {
        let wording = Wording::of(record);
        let mut earlier = self.records.iter().take_while(|(other, _)| other.id != record.id);
        let (original, _) = earlier.find(|(other, its_wording)| {
            // The same words about two repositories are two facts.
            record.repo.as_ref().zip(other.repo.as_ref()).is_none_or(|(one, other)| one == other)
                && record.is_deliverable()
                && wording.is_near_duplicate(its_wording)
                && !self.kept_apart.contains(&pair_key(&record.id, &other.id))
        })?;
        let Record { id, title, body, .. } = original.clone();
        Some(Duplicate { id, title, body })
    }
}

fn pair_key(one: &str, other: &str) -> String {
    hash(&format!("{} {}", one.min(other), one.max(other)))
}
