//! The knowledge that bears on what a change affects.

use pulse_base::{Result, has_word};
use pulse_graph::{Codebase, Leads};
use pulse_store::knowledge::{Anchor, Effort};
use pulse_store::{CodeLocation, Record, RepoName, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Hit, Pulse, org};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Impact {
    #[serde(flatten)]
    pub code: pulse_graph::Impact,
    /// The records that are anchored to the target or to what depends on it, or that name it.
    pub knowledge: Vec<Hit>,
    /// For a diff: the records whose anchored code it has changed or removed.
    pub outdated: Vec<Hit>,
}

impl Impact {
    /// For a report that has already listed the outdated records.
    pub fn knowledge_not_outdated(&self) -> impl Iterator<Item = &Hit> {
        self.knowledge.iter().filter(|hit| self.outdated.iter().all(|it| it.id != hit.id))
    }
}

/// What `ask` answers, with the records that are anchored to that code or that name `target`.
pub(crate) fn find(
    pulse: &Pulse,
    target: Option<&str>,
    ask: impl Fn(&Codebase) -> Result<pulse_graph::Impact>,
) -> Result<Impact> {
    let code = if pulse.covers_org {
        let leads = target.map(Leads::to).unwrap_or_default();
        org::ask_everywhere(pulse, leads, ask)?
    } else {
        ask(&pulse.workspace()?)?
    };
    let affected = code.affected.iter().filter(|it| it.confident).map(|it| &it.place);
    let places: Vec<_> = code.targets.iter().chain(affected).collect();
    let names = code.targets.iter().filter_map(|place| place.symbol.as_deref());
    let names: Vec<_> = names.chain(target).filter(|name| is_distinctive(name)).collect();

    let mut records = pulse.project().knowledge().list()?.records;
    records.retain(Record::is_deliverable);
    pulse.location().check_anchors(&mut records, Effort::Thorough);
    let is_outdated_by_diff = |anchor: &Anchor| {
        let is_changed = |(repo, path): &(_, _)| is_in_file(anchor, repo, path);
        anchor.state.is_outdated() && code.changed_files.iter().any(is_changed)
    };
    let outdated = records.iter().filter(|record| record.anchors.iter().any(is_outdated_by_diff));
    let outdated = outdated.map(Hit::of_record).collect();
    let is_anchored = |record: &Record| {
        record.anchors.iter().any(|anchor| places.iter().any(|place| covers(anchor, place)))
    };
    records.retain(|record| is_anchored(record) || names.iter().any(|name| mentions(record, name)));
    records.sort_by_key(|record| !is_anchored(record));
    Ok(Impact { code, knowledge: records.iter().map(Hit::of_record).collect(), outdated })
}

/// An anchor on a type covers its members, and one on a member is part of its type.
pub(crate) fn covers(anchor: &Anchor, place: &CodeLocation) -> bool {
    let shares_name = |(anchored, symbol): (&String, &String)| {
        let anchored = anchored.replace("::", ".").replace('#', ".");
        let (anchored, symbol) = (format!(".{anchored}."), format!(".{symbol}."));
        symbol.contains(&anchored) || anchored.starts_with(&symbol)
    };
    is_in_file(anchor, &place.repo, &place.path)
        && anchor.symbol.as_ref().zip(place.symbol.as_ref()).is_none_or(shares_name)
}

fn is_in_file(anchor: &Anchor, repo: &RepoName, path: &RepoPath) -> bool {
    anchor.repo == *repo && (anchor.path == *path || anchor.renamed_from.as_ref() == Some(path))
}

/// Whether `name` cannot be an ordinary word: `refreshToken` and `/users/:id`, but not `refresh`.
fn is_distinctive(name: &str) -> bool {
    name.contains(['_', '.', '/']) || name.chars().skip(1).any(char::is_uppercase)
}

fn mentions(record: &Record, name: &str) -> bool {
    has_word(&record.title, name) || has_word(&record.body, name)
}
