//! What has moved on since a snapshot was built.

use crate::model::{Contents, Record, Summary};

pub(super) fn between(then: &Contents, now: &Contents) -> Vec<String> {
    let mut differences = Vec::new();
    for old in &then.records {
        match now.record(&old.summary.id) {
            None => differences.push(format!("{} is gone", old.summary.id)),
            Some(new) if without_commit(new) != without_commit(old) => {
                differences.push(format!("{} has changed", old.summary.id));
            }
            Some(_) => {}
        }
    }
    let added = now.records.iter().filter(|new| then.record(&new.summary.id).is_none());
    differences.extend(added.map(|new| format!("{} is new", new.summary.id)));
    if then.catalogue != now.catalogue {
        differences.push("the status, examples, goals or diagnostics have changed".to_owned());
    }
    differences
}

/// A later commit that leaves a file alone, such as the one that adds the snapshot, is no change.
fn without_commit(record: &Record) -> Summary {
    let mut summary = record.summary.clone();
    summary.source.commit = None;
    summary
}
