//! One generation of an index, open for reading.

mod lookup;
mod meaning;
mod view;

use std::path::Path;
use std::time::SystemTime;

use pulse_base::Result;
use pulse_store::RepoName;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use tantivy::SegmentReader;
use tantivy::columnar::Column;

pub use self::lookup::IndexedFile;
pub(crate) use self::view::{Doc, Seen, View};
use crate::storage::catalog::{Catalog, Slot};
use crate::storage::generation::{self, Generation};
use crate::storage::{Layout, damaged};
use crate::update::build_in_memory;
use crate::{Document, Note};

/// A writer may remove a generation's files while they are being opened. The next one is there by
/// then, so this is no wait.
const ATTEMPTS: usize = 5;

/// Never waits for a writer and never writes. It goes on showing the generation that it opened.
pub struct Index {
    /// The generation's, and then that of any newer knowledge.
    catalogs: Vec<Catalog>,
    pub(crate) parts: Vec<Part>,
    /// The generation's knowledge that has since been changed or removed.
    outdated: Vec<Slot>,
    checked_at: SystemTime,
}

/// A segment, whose documents are numbered from `first` among those of all the segments.
pub(crate) struct Part {
    pub(crate) reader: SegmentReader,
    pub(crate) first: Doc,
    catalog: usize,
    slots: Column<u64>,
    spans: Column<u64>,
}

/// Of a repository's main checkout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RepoStatistics {
    pub name: RepoName,
    pub files: usize,
    pub chunks: usize,
    /// The one with the most source files.
    pub language: Option<String>,
    pub worktrees: usize,
}

impl Index {
    /// `None` if no index has been built in `folder`. An [update](crate::update) cures any error.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let layout = Layout::of(folder);
        // Read first, so that it is never later than what the generation holds.
        let checked_at = layout.checked_at().unwrap_or(SystemTime::UNIX_EPOCH);
        let attempt = || {
            let Some(current) = layout.current().map_err(|error| damaged(error.message))? else {
                return Ok(None);
            };
            let Generation { catalog, segments, .. } = Generation::open(&current)?;
            Self::empty(checked_at).with(catalog, segments).map(Some)
        };
        (1..ATTEMPTS).fold(attempt(), |opened, _| opened.or_else(|_| attempt()))
    }

    pub fn in_memory(documents: &[Document], notes: &[Note]) -> Result<Self> {
        let (catalog, segments) = build_in_memory(documents, &Note::distinct(notes))?;
        Self::empty(SystemTime::now()).with(catalog, segments)
    }

    /// Shows exactly `notes` as the knowledge, whatever the generation holds. Only those that
    /// differ from it are indexed, in memory.
    pub fn with_notes(mut self, notes: &[Note]) -> Result<Self> {
        self.catalogs.truncate(1);
        self.parts.retain(|part| part.catalog == 0);
        let catalog = &self.catalogs[0];
        let notes: Vec<_> =
            Note::distinct(notes).into_iter().map(|note| (note, note.hash())).collect();
        let mut missing: FxHashSet<_> =
            notes.iter().map(|(note, hash)| (&*note.id, *hash)).collect();
        let is_outdated = |slot: &Slot| {
            let row = catalog.rows().get(*slot as usize);
            !row.is_some_and(|row| missing.remove(&(catalog.path(row), row.hash)))
        };
        self.outdated = catalog.slots(&catalog.header.notes).filter(is_outdated).collect();

        let newer = notes.iter().filter(|(note, hash)| missing.contains(&(&*note.id, *hash)));
        let newer: Vec<_> = newer.map(|(note, _)| *note).collect();
        if newer.is_empty() {
            return Ok(self);
        }
        let (catalog, segments) = build_in_memory(&[], &newer)?;
        self.with(catalog, segments)
    }

    /// When the last update of everything began, even one that found nothing to do.
    pub fn checked_at(&self) -> SystemTime {
        self.checked_at
    }

    pub fn repositories(&self) -> Vec<RepoStatistics> {
        let repos = self.catalogs[0].header.repos.iter();
        let statistics =
            repos.filter(|repo| !repo.checkouts.is_empty()).map(|repo| RepoStatistics {
                name: repo.name.clone(),
                files: repo.files,
                chunks: repo.chunks,
                language: repo.language.clone(),
                worktrees: repo.checkouts.len() - 1,
            });
        statistics.collect()
    }

    pub fn knowledge_count(&self) -> usize {
        let all: usize = self.catalogs.iter().map(|catalog| catalog.header.notes.len()).sum();
        all - self.outdated.len()
    }

    /// Whether the main checkout or worktree at `root` has been indexed.
    pub fn has_checkout(&self, repo: &RepoName, root: &Path) -> bool {
        let repos = self.catalogs[0].header.repos.iter().filter(|known| known.name == *repo);
        repos
            .flat_map(|repo| &repo.checkouts)
            .any(|checkout| checkout.root.as_deref() == Some(root))
    }

    /// Reads every byte, and compares it with its checksum.
    pub fn verify(&self) -> Result<()> {
        self.catalogs[0].verify()?;
        self.parts.first().map_or(Ok(()), |part| generation::verify_segments(part.reader.index()))
    }

    fn empty(checked_at: SystemTime) -> Self {
        Self { catalogs: Vec::new(), parts: Vec::new(), outdated: Vec::new(), checked_at }
    }

    fn with(mut self, catalog: Catalog, segments: Vec<SegmentReader>) -> Result<Self> {
        for reader in segments {
            let column = |name| reader.fast_fields().u64(name).map_err(damaged);
            let (slots, spans) = (column("slot")?, column("spans")?);
            self.parts.push(Part {
                first: self.doc_count(),
                catalog: self.catalogs.len(),
                slots,
                spans,
                reader,
            });
        }
        self.catalogs.push(catalog);
        Ok(self)
    }

    pub(crate) fn doc_count(&self) -> Doc {
        self.parts.last().map_or(0, |part| part.first + part.reader.max_doc())
    }
}
