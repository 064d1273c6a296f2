//! Findings that agents propose. This is the only write that an agent can cause, and it can only add.

use std::collections::HashSet;

use jiff::SignedDuration;
use pulse_base::{Code, Error, Result};
use pulse_syntax::mask_secrets;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Draft, Kind, Origin, Record, Status};
use crate::Location;

const LARGEST_PROPOSAL: usize = 4 << 10;
const MOST_AN_HOUR: usize = 10;
const MOST_UNREVIEWED: usize = 100;
/// The share of their words that two texts have in common, from which they say the same thing.
const NEAR_DUPLICATE: f64 = 0.7;
/// Words are compared by their first letters, so that "expires" meets "expired".
const STEM_LETTERS: usize = 5;

/// What an agent has learned. It has no field for a type, a status or an id, by design.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(description = "")]
pub struct Proposal {
    /// One line that states the finding
    pub title: String,
    /// What is true, and how you know
    pub body: String,
    /// The code that it is about, as REPO:PATH or REPO:PATH#SYMBOL
    #[serde(default)]
    pub anchors: Vec<String>,
    #[serde(default)]
    pub tags: Vec<String>,
    /// By default the current repository
    pub repo: Option<String>,
}

impl Location {
    /// Saves a provisional finding on this machine, for a person to review.
    pub fn propose(&self, proposal: Proposal, agent: &str) -> Result<Record> {
        let (lock, project) = self.project.lock()?;
        if !project.settings()?.proposals {
            return Err(Error::new("proposals are turned off for this project")
                .hint("a person can run `pulse settings set proposals true`"));
        }
        if proposal.body.len() > LARGEST_PROPOSAL {
            return Err(Error::invalid(
                "body",
                format!("the text is over {LARGEST_PROPOSAL} bytes"),
            )
            .hint("state one finding, briefly, and anchor it to the code"));
        }
        let mut record =
            Record { proposed: true, ..self.record_from(self.draft_of(proposal, agent))? };
        record.settle()?;

        let known = project.knowledge().list()?.records;
        refuse_duplicate(&record, &known)?;
        self.limit_rate(&known)?;
        project.knowledge().create(&lock, record).map(|record| self.checked(record))
    }

    fn draft_of(&self, proposal: Proposal, agent: &str) -> Draft {
        let (agent, at) = (agent.chars().take(64).collect(), self.project.home().env().now());
        Draft {
            repo: proposal.repo,
            tags: proposal.tags.iter().map(|tag| mask_secrets(tag).into()).collect(),
            anchors: proposal.anchors,
            origin: Some(Origin { agent: Some(agent), ..Origin::at(at) }),
            ..Draft::new(Kind::Finding, mask_secrets(&proposal.title), mask_secrets(&proposal.body))
        }
    }

    fn limit_rate(&self, known: &[Record]) -> Result<()> {
        let now = self.project.home().env().now();
        let waiting: Vec<_> = known
            .iter()
            .filter(|record| record.proposed && record.status == Status::Provisional)
            .collect();
        let times = waiting.iter().filter_map(|record| record.origin.as_ref()?.at);
        let recent = times.filter(|at| now.duration_since(*at) < SignedDuration::from_hours(1));
        let reached = if recent.count() >= MOST_AN_HOUR {
            format!("{MOST_AN_HOUR} proposals an hour")
        } else if waiting.len() >= MOST_UNREVIEWED {
            format!("{MOST_UNREVIEWED} unreviewed proposals")
        } else {
            return Ok(());
        };
        Err(Error::coded(Code::Busy, format!("not saved: the limit of {reached} is reached"))
            .hint("more fit once a person has run `pulse knowledge review`"))
    }
}

/// Superseded records count too, so that what a person turned down does not come back.
fn refuse_duplicate(new: &Record, known: &[Record]) -> Result<()> {
    let (body, whole) = (stems(&[&new.body]), stems(&[&new.title, &new.body]));
    let says_the_same = |old: &&Record| {
        overlap(&body, &stems(&[&old.body])) >= NEAR_DUPLICATE
            || overlap(&whole, &stems(&[&old.title, &old.body])) >= NEAR_DUPLICATE
    };
    let mut comparable = known.iter().filter(|old| old.body.len() <= 4 * LARGEST_PROPOSAL);
    let Some(old) = comparable.find(says_the_same) else { return Ok(()) };
    let message = format!(
        "not saved: it is a near-duplicate of {} ({}, {:?})",
        old.id, old.status, old.title
    );
    Err(Error::invalid("body", message).hint("if that record is wrong, tell the user"))
}

fn stems(texts: &[&str]) -> HashSet<String> {
    let text = texts.join(" ").to_lowercase();
    let mut stems = HashSet::new();
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        let letters: Vec<char> = word.chars().collect();
        if letters.iter().any(|&letter| letter >= '\u{2e80}') {
            // Chinese and Japanese have no spaces, so pairs of characters stand in for words.
            stems.extend(letters.windows(2).map(String::from_iter));
        } else if letters.iter().any(char::is_ascii_digit) {
            stems.insert(word.to_owned());
        } else if letters.len() > 3 {
            stems.insert(letters.iter().take(STEM_LETTERS).collect());
        }
    }
    if stems.is_empty() { HashSet::from([text]) } else { stems }
}

/// The Jaccard index.
fn overlap(one: &HashSet<String>, other: &HashSet<String>) -> f64 {
    one.intersection(other).count() as f64 / one.union(other).count() as f64
}
