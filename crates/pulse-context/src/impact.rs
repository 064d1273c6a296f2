//! The knowledge that bears on what a change affects.

use pulse_base::{Result, has_word};
use pulse_store::knowledge::{Anchor, Effort};
use pulse_store::{CodeLocation, Record};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Hit, Pulse};

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Impact {
    #[serde(flatten)]
    pub code: pulse_graph::Impact,
    /// The records that are anchored to the target or to what depends on it, or that name it.
    pub knowledge: Vec<Hit>,
}

/// Adds the records that are anchored to `code`, or that name `target`.
pub(crate) fn with_knowledge(
    pulse: &Pulse,
    code: pulse_graph::Impact,
    target: Option<&str>,
) -> Result<Impact> {
    let affected = code.affected.iter().filter(|it| it.confident).map(|it| &it.place);
    let places: Vec<_> = code.targets.iter().chain(affected).collect();
    let names = code.targets.iter().filter_map(|place| place.symbol.as_deref());
    let names: Vec<_> = names.chain(target).filter(|name| is_distinctive(name)).collect();

    let mut records = pulse.project().knowledge().list()?.records;
    records.retain(Record::is_deliverable);
    pulse.location().check_anchors(&mut records, Effort::Thorough);
    let is_anchored = |record: &Record| {
        record.anchors.iter().any(|anchor| places.iter().any(|place| covers(anchor, place)))
    };
    records.retain(|record| is_anchored(record) || names.iter().any(|name| mentions(record, name)));
    records.sort_by_key(|record| !is_anchored(record));
    Ok(Impact { code, knowledge: records.iter().map(Hit::of_record).collect() })
}

/// An anchor on a type covers its members, and one on a member is part of its type.
pub(crate) fn covers(anchor: &Anchor, place: &CodeLocation) -> bool {
    let is_in_file =
        [Some(&anchor.path), anchor.renamed_from.as_ref()].contains(&Some(&place.path));
    let shares_name = |(anchored, symbol): (&String, &String)| {
        let anchored = anchored.replace("::", ".").replace('#', ".");
        let (anchored, symbol) = (format!(".{anchored}."), format!(".{symbol}."));
        symbol.contains(&anchored) || anchored.starts_with(&symbol)
    };
    anchor.repo == place.repo
        && is_in_file
        && anchor.symbol.as_ref().zip(place.symbol.as_ref()).is_none_or(shares_name)
}

/// Whether `name` cannot be an ordinary word: `refreshToken` and `/users/:id`, but not `refresh`.
fn is_distinctive(name: &str) -> bool {
    name.contains(['_', '.', '/']) || name.chars().skip(1).any(char::is_uppercase)
}

fn mentions(record: &Record, name: &str) -> bool {
    has_word(&record.title, name) || has_word(&record.body, name)
}
