//! What an agent at work is told without a prompt. None of it is a guess: it is attached to the
//! very files that the agent has used.

use pulse_base::Result;
use pulse_store::Record;
use pulse_store::knowledge::{Effort, Kind};

use super::draft::Draft;
use super::{Item, Packet};
use crate::conversation::{ProjectFile, WorkingSet};
use crate::search::deliverable_record;
use crate::text::{Budget, Delivered, Entry, Section};
use crate::{Hit, Pulse, rules};

const MAX_EDITED_FILES: usize = 12;
const MAX_EARLIER_RECORDS: usize = 4;

/// The records that are anchored to `files`, and word of the rules that are scoped to them.
pub(crate) fn for_files(
    pulse: &Pulse,
    files: &WorkingSet,
    broken_uses: Vec<Entry>,
    delivered: &Delivered,
    budget: Budget,
) -> Result<Packet> {
    let mut draft = Draft::default();
    broken_uses.into_iter().for_each(|entry| draft.add(entry));
    add_attached(&mut draft, pulse, &files.by_focus().collect::<Vec<_>>())?;
    draft.drop_delivered(delivered);
    Ok(draft.into_packet(budget, None))
}

/// The files that were being edited and their records, then the other records sent `before`.
pub(crate) fn after_compaction(
    pulse: &Pulse,
    working_set: &WorkingSet,
    before: &Delivered,
    budget: Budget,
) -> Result<Packet> {
    let mut draft = Draft::default();
    let edited: Vec<_> = working_set.edited().take(MAX_EDITED_FILES).collect();
    for ProjectFile { repo, path } in &edited {
        let Some(root) = pulse.location().checkout_of(repo) else { continue };
        let file = path.under(root);
        let label = format!("{repo}: {}", pulse.path_from_here(&file).display());
        draft.add(Entry::new(Section::Edited, &label));
    }
    add_attached(&mut draft, pulse, &edited)?;
    let mut earlier: Vec<_> = before.revised_subjects().filter(|_| !edited.is_empty()).collect();
    earlier.sort_unstable();
    let records = earlier.into_iter().filter_map(|id| deliverable_record(pulse, id, Effort::Quick));
    for record in records.take(MAX_EARLIER_RECORDS) {
        add(&mut draft, pulse, &record, "sent before the compaction".to_owned());
    }
    Ok(draft.into_packet(budget, None))
}

fn add_attached(draft: &mut Draft, pulse: &Pulse, files: &[&ProjectFile]) -> Result<()> {
    let mut records = pulse.location().anchored_knowledge()?;
    records.retain(|record| record.kind != Kind::Rule);
    let rules = pulse.project().knowledge().rules()?;
    for file in files {
        rules::notices_for(pulse, &rules, file).into_iter().for_each(|notice| draft.add(notice));
        for record in &records {
            let anchor =
                record.anchors.iter().find(|it| it.repo == file.repo && it.path == file.path);
            if let Some(anchor) = anchor
                && let Some(record) = deliverable_record(pulse, &record.id, Effort::Quick)
            {
                add(draft, pulse, &record, format!("anchored to {anchor}"));
            }
        }
    }
    Ok(())
}

fn add(draft: &mut Draft, pulse: &Pulse, record: &Record, reason: String) {
    draft.add_record(pulse, record, Item::new(Hit::of_record(record), reason));
}
