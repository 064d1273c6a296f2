//! Finds the records that need a person's attention.

use pulse_base::Result;
use serde::Serialize;

use super::{AnchorState, Filter, Record, Status};
use crate::Location;

#[derive(Serialize)]
pub struct CheckReport {
    /// How many records have anchors.
    pub checked: usize,
    pub outdated: Vec<Record>,
    /// Records that cannot be compared on this machine, or were never verified.
    pub unknown: Vec<Record>,
    /// Files that are not valid records.
    pub problems: Vec<String>,
}

impl Location {
    /// Compares the anchors of every deliverable record with the code.
    pub fn check_knowledge(&self) -> Result<CheckReport> {
        let mut listing = self.list_knowledge(&Filter::default())?;
        listing.records.retain(|record| record.is_deliverable() && !record.anchors.is_empty());
        let checked = listing.records.len();
        let (outdated, mut unknown): (Vec<_>, Vec<_>) =
            listing.records.into_iter().partition(Record::is_outdated);
        unknown.retain(|record| record.anchor_state() == Some(AnchorState::Unknown));
        let problems = listing.problems.iter().map(ToString::to_string).collect();

        Ok(CheckReport { checked, outdated, unknown, problems })
    }

    /// The provisional records, and the deliverable ones whose code has changed.
    pub fn knowledge_to_review(&self) -> Result<Vec<Record>> {
        let mut records = self.list_knowledge(&Filter::default())?.records;
        records.retain(|record| {
            record.status == Status::Provisional || record.is_deliverable() && record.is_outdated()
        });
        Ok(records)
    }
}
