//! Compares a snapshot with a fresh build.

use crate::model::{Contents, Record, Summary};

pub(super) fn between(stored: &Contents, current: &Contents) -> Vec<String> {
    let mut differences = Vec::new();
    for old in &stored.records {
        match current.record(&old.summary.id) {
            None => differences.push(format!("{} is gone", old.summary.id)),
            Some(new) if without_commit(new) != without_commit(old) => {
                differences.push(format!("{} has changed", old.summary.id));
            }
            Some(_) => {}
        }
    }
    let added = current.records.iter().filter(|new| stored.record(&new.summary.id).is_none());
    differences.extend(added.map(|new| format!("{} is new", new.summary.id)));
    if stored.catalogue != current.catalogue {
        differences.push("the status, examples, goals or diagnostics have changed".to_owned());
    }
    differences
}

/// Ignores the commit id, so that a commit that did not touch the file is not reported as a change.
fn without_commit(record: &Record) -> Summary {
    let mut summary = record.summary.clone();
    summary.source.commit = None;
    summary
}
