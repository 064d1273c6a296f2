//! Joins gists to the documents that they stand for. Their vectors are the caller's to keep.

use pulse_base::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Doc, Index, Part};
use crate::entry::Record;
use crate::role::Role;
use crate::storage::catalog::Row;
use crate::storage::damaged;
use crate::{Gist, Kind};

/// The gist at `place` among those of a document.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GistOf {
    pub(crate) key: u64,
    pub(crate) doc: Doc,
    pub(crate) place: usize,
}

impl Index {
    /// The key of everything that should have a vector, in the order in which it is worth
    /// embedding: knowledge, docs, source, and then the rest. Worktrees' files are included.
    pub fn gist_keys(&self) -> Result<Vec<u64>> {
        let mut gists = self.gists_where(|_| true)?;
        gists.sort_by_cached_key(|gist| self.row_of(gist.doc).map(urgency));
        let mut seen = FxHashSet::default();
        Ok(gists.into_iter().map(|gist| gist.key).filter(|key| seen.insert(*key)).collect())
    }

    /// The keys of the knowledge records alone.
    pub fn note_keys(&self) -> Result<Vec<u64>> {
        let mut keys = Vec::new();
        for part in &self.parts {
            let column = part.reader.fast_fields().u64("gists").map_err(damaged)?;
            let is_note =
                |doc: &Doc| self.row_in(part, *doc).and_then(Row::kind) == Some(Kind::Knowledge);
            let notes = part.reader.doc_ids_alive().filter(is_note);
            keys.extend(notes.filter_map(|doc| column.first(doc)));
        }
        Ok(keys)
    }

    /// The texts that have these keys, in their order. Unknown keys are passed over.
    pub fn gists(&self, keys: &[u64]) -> Result<Vec<Gist>> {
        let mut wanted: FxHashMap<_, Option<Gist>> = keys.iter().map(|&key| (key, None)).collect();
        let mut holders = self.gists_where(|key| wanted.contains_key(&key))?;
        holders.dedup_by_key(|gist| gist.doc);
        for GistOf { doc, .. } in holders {
            let (Some(part), Some(kind)) =
                (self.part_of(doc), self.row_of(doc).and_then(Row::kind))
            else {
                continue;
            };
            for gist in part.record(doc)?.gists(kind) {
                wanted.entry(gist.key).and_modify(|text| *text = Some(gist));
            }
        }
        Ok(keys.iter().filter_map(|key| wanted.remove(key)?).collect())
    }

    pub(crate) fn gists_where(&self, is_wanted: impl Fn(u64) -> bool) -> Result<Vec<GistOf>> {
        let mut found = Vec::new();
        for part in &self.parts {
            let column = part.reader.fast_fields().u64("gists").map_err(damaged)?;
            for doc in part.reader.doc_ids_alive() {
                let wanted =
                    column.values_for_doc(doc).enumerate().filter(|(_, key)| is_wanted(*key));
                found.extend(wanted.map(|(place, key)| GistOf {
                    key,
                    doc: part.first + doc,
                    place,
                }));
            }
        }
        Ok(found)
    }

    pub(super) fn part_of(&self, doc: Doc) -> Option<&Part> {
        self.parts.iter().rfind(|part| part.first <= doc)
    }

    fn row_of(&self, doc: Doc) -> Option<&Row> {
        self.part_of(doc).and_then(|part| self.row_in(part, doc - part.first))
    }

    fn row_in(&self, part: &Part, doc_in_part: u32) -> Option<&Row> {
        self.catalogs[part.catalog].rows().get(part.slots.first(doc_in_part)? as usize)
    }
}

impl Part {
    /// Unpacks its text, so it is for the few that are handed back.
    pub(super) fn record(&self, doc: Doc) -> Result<Record> {
        let store = self.reader.get_store_reader(0).map_err(damaged)?;
        Record::decode(&store.get(doc - self.first).map_err(damaged)?)
    }
}

fn urgency(row: &Row) -> u8 {
    match (row.kind(), row.role()) {
        (Some(Kind::Knowledge), _) => 0,
        (_, Role::Doc) => 1,
        (_, Role::Main) => 2,
        _ => 3,
    }
}
