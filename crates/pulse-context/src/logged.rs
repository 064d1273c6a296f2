//! Looks up the ids in a session log, to say what each one is today.

use std::collections::BTreeMap;

use pulse_base::Result;
use pulse_sessions::log::{Entry, Log};
use pulse_store::RepoName;
use serde::Serialize;

use crate::{Kind, Pulse, get};

#[derive(Serialize)]
#[serde(untagged)]
pub enum Document {
    Found { title: Option<String>, repo: Option<RepoName>, kind: Kind },
    Gone { missing: bool },
}

/// Every delivered or omitted item of `log`, by id.
pub fn documents<'a>(pulse: &Pulse, log: &'a Log) -> Result<BTreeMap<&'a str, Document>> {
    let look_up = |id: &'a String| match get::by_id(pulse, id)? {
        Some((hit, _)) => {
            let title = hit.title.or(hit.path.map(|path| path.to_string()));
            Ok((id.as_str(), Document::Found { title, repo: hit.repo, kind: hit.kind }))
        }
        None => Ok((id.as_str(), Document::Gone { missing: true })),
    };
    let ids = |entry: &'a Entry| {
        entry.items.iter().map(|item| &item.id).chain(entry.omitted.iter().map(|left| &left.id))
    };
    log.entries().iter().flat_map(ids).map(look_up).collect()
}
