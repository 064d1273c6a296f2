//! Recurring failures, and the findings that people save about them.

use std::collections::HashMap;

use jiff::Timestamp;
use pulse_base::{Error, Result};
use pulse_store::Record;
use pulse_store::knowledge::Kind;
use serde::Serialize;

use super::Activity;
use crate::text::shorten;

/// A finding names its failure in a tag, so that it works for everyone who shares the knowledge.
const TAG: &str = "failure-";
const TITLE_BYTES: usize = 120;

#[derive(Debug, Clone, Serialize)]
pub struct Insight {
    #[serde(flatten)]
    pub facts: pulse_activity::Insight,
    /// The id of the finding that was saved about it.
    pub finding: Option<String>,
}

impl Activity<'_> {
    /// Every kind of failure from `start` on, the commonest first.
    pub fn insights(&self, start: Timestamp) -> Result<Vec<Insight>> {
        let mut findings = self.findings();
        let insights = pulse_activity::insights(&self.since(start)?).into_iter();
        Ok(insights
            .map(|facts| Insight {
                finding: findings.remove(&facts.id).map(|record| record.id),
                facts,
            })
            .collect())
    }

    /// Saves what is known of the failure `id` as a provisional finding, unless one is there.
    pub fn save_insight(&self, id: &str) -> Result<Record> {
        if let Some(saved) = self.findings().remove(id) {
            return Ok(saved);
        }
        let insights = self.insights(Timestamp::MIN)?;
        let Some(Insight { facts, .. }) = insights.iter().find(|insight| insight.facts.id == id)
        else {
            return Err(Error::invalid("id", format!("no recorded failure has the id {id:?}"))
                .hint("`pulse insights --all` shows their ids"));
        };
        let title = shorten(facts.summary.as_ref().unwrap_or(&facts.command), TITLE_BYTES);
        let mut record =
            Record::new(Kind::Finding, format!("Known failure: {title}"), describe_insight(facts));
        (record.repo, record.tags) = (Some(facts.repo.clone()), vec![format!("{TAG}{id}")]);
        self.pulse.project().knowledge().add(record)
    }

    /// By the id of their failure. Knowledge that cannot be read is reported by `index`.
    pub(super) fn findings(&self) -> HashMap<String, Record> {
        let records = self.pulse.project().knowledge().list().unwrap_or_default().records;
        let tagged = records.iter().filter(|record| record.is_deliverable()).flat_map(|record| {
            let ids = record.tags.iter().filter_map(|tag| tag.strip_prefix(TAG));
            ids.map(move |id| (id.to_owned(), record.clone()))
        });
        tagged.collect()
    }
}

fn describe_insight(facts: &pulse_activity::Insight) -> String {
    let command = facts.command.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut text = format!("`{command}` failed this way in {} of {} runs", facts.count, facts.runs);
    if let Some(place) = &facts.place {
        text += &format!(", in {}:{}", place.repo, place.path);
    }
    let files: Vec<_> =
        facts.fix_files.iter().map(|file| format!("{}:{}", file.repo, file.path)).collect();
    if !files.is_empty() {
        text += &format!(". It passed again after edits to {}", files.join(", "));
    }
    text + "."
}
