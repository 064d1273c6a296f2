//! One generation of an index, open for reading.

mod exact;
mod lookup;
mod remote;
mod summaries;
mod text;
mod view;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use pulse_base::Result;
use pulse_store::RepoName;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;
use tantivy::SegmentReader;
use tantivy::columnar::Column;

pub use self::exact::{ExactMatches, MatchingLine};
pub use self::lookup::{IndexedFile, SkippedFile};
pub(crate) use self::remote::Unfetched;
pub use self::remote::{Collection, TextSize};
pub use self::text::FileText;
pub(crate) use self::view::{Doc, View, VisibleDoc};
use crate::entry::Record;
use crate::storage::catalog::{Catalog, Slot};
use crate::storage::generation::{self, Generation};
use crate::storage::{CHECKED, Layout, NOTES_CHECKED, damaged};
use crate::update::build_in_memory;
use crate::{Document, History, Note};

/// A writer may delete a generation while it is being opened. The next one exists by then, so a
/// retry needs no delay.
const MAX_OPEN_ATTEMPTS: usize = 5;

/// A read-only view of the generation that was current when it was opened. It takes no lock.
pub struct Index {
    /// The generation's catalog, then those of newer knowledge and remote files, indexed in memory.
    catalogs: Vec<Catalog>,
    pub(crate) segments: Vec<Segment>,
    /// The generation's knowledge that has since been changed or removed.
    outdated: Vec<Slot>,
    checked_at: SystemTime,
    notes_checked_at: SystemTime,
    /// `None` for an index in memory.
    folder: Option<PathBuf>,
    history: OnceLock<Option<History>>,
    pub(crate) unfetched: Unfetched,
}

/// A segment, whose documents are numbered from `first` among those of all the segments.
pub(crate) struct Segment {
    pub(crate) reader: SegmentReader,
    pub(crate) first: Doc,
    catalog: usize,
    slots: Column<u64>,
    spans: Column<u64>,
    sketches: Column<u64>,
}

impl Segment {
    fn column(&self, name: &str) -> Result<Column<u64>> {
        self.reader.fast_fields().u64(name).map_err(damaged)
    }

    /// Decompresses the page that `doc` stores, so call it only for results.
    fn page(&self, doc: Doc) -> Result<Record> {
        let store = self.reader.get_store_reader(0).map_err(damaged)?;
        Record::decode(&store.get(doc - self.first).map_err(damaged)?)
    }
}

/// Counts for a repository's main checkout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RepoStatistics {
    pub name: RepoName,
    pub files: usize,
    pub chunks: usize,
    /// The language with the most source files.
    pub language: Option<String>,
    pub worktrees: usize,
}

impl Index {
    /// `None` if no index has been built in `folder`. An [update](crate::update) repairs any error.
    pub fn open(folder: &Path) -> Result<Option<Self>> {
        let layout = Layout::of(folder);
        // Read before the generation, so that it never overstates how fresh the generation is.
        let [checked_at, notes_checked_at] = [CHECKED, NOTES_CHECKED]
            .map(|marker| layout.checked_at(marker).unwrap_or(SystemTime::UNIX_EPOCH));
        let attempt = || {
            let Some(current) = layout.current().map_err(|error| damaged(error.message))? else {
                return Ok(None);
            };
            let Generation { catalog, segments, .. } = Generation::open(&current)?;
            let folder = Some(folder.to_owned());
            Self { checked_at, notes_checked_at, folder, ..Self::empty() }
                .with(catalog, segments)
                .map(Some)
        };
        (1..MAX_OPEN_ATTEMPTS).fold(attempt(), |opened, _| opened.or_else(|_| attempt()))
    }

    pub fn in_memory(documents: &[Document], notes: &[Note]) -> Result<Self> {
        let (catalog, segments) = build_in_memory(documents, &Note::distinct(notes))?;
        Self::empty().with(catalog, segments)
    }

    /// Replaces the indexed knowledge with `notes`. Only new and changed records are indexed, in
    /// memory.
    pub fn with_notes(self, notes: &[Note]) -> Result<Self> {
        self.with_some_notes(notes, |_| true)
    }

    /// Like [`Self::with_notes`], but keeps each stored record whose id `is_replaced` rejects.
    pub fn with_some_notes(
        mut self,
        notes: &[Note],
        is_replaced: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        self.catalogs.truncate(1);
        self.segments.retain(|segment| segment.catalog == 0);
        let catalog = &self.catalogs[0];
        let notes: Vec<_> =
            Note::distinct(notes).into_iter().map(|note| (note, note.hash())).collect();
        let mut missing: FxHashSet<_> =
            notes.iter().map(|(note, hash)| (&*note.id, *hash)).collect();
        let is_outdated = |slot: &Slot| {
            let row = catalog.rows().get(*slot as usize);
            row.is_none_or(|row| {
                let id = catalog.path(row);
                is_replaced(id) && !missing.remove(&(id, row.hash))
            })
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

    /// When the last full update began, even if it changed nothing.
    pub fn checked_at(&self) -> SystemTime {
        self.checked_at
    }

    /// When the last update of any kind began.
    pub fn notes_checked_at(&self) -> SystemTime {
        self.notes_checked_at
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

    /// Opened when it is first needed.
    pub(crate) fn history(&self) -> Option<&History> {
        self.history.get_or_init(|| History::open(self.folder.as_ref()?)).as_ref()
    }

    pub fn knowledge_count(&self) -> usize {
        let all: usize = self.catalogs.iter().map(|catalog| catalog.header.notes.len()).sum();
        all - self.outdated.len()
    }

    /// Whether the main checkout or worktree at `root` has been indexed.
    pub fn has_checkout(&self, repo: &RepoName, root: &Path) -> bool {
        self.catalogs[0].checkout(repo, root).is_some()
    }

    /// Reads every byte, and compares it with its checksum.
    pub fn verify(&self) -> Result<()> {
        self.catalogs[0].verify()?;
        self.segments
            .first()
            .map_or(Ok(()), |segment| generation::verify_segments(segment.reader.index()))
    }

    fn empty() -> Self {
        let (catalogs, segments, outdated, folder, history, unfetched) = Default::default();
        let now = SystemTime::now();
        Self {
            catalogs,
            segments,
            outdated,
            checked_at: now,
            notes_checked_at: now,
            folder,
            history,
            unfetched,
        }
    }

    fn with(mut self, catalog: Catalog, segments: Vec<SegmentReader>) -> Result<Self> {
        for reader in segments {
            let column = |name| reader.fast_fields().u64(name).map_err(damaged);
            let (slots, spans, sketches) = (column("slot")?, column("spans")?, column("sketch")?);
            let (first, catalog) = (self.doc_count(), self.catalogs.len());
            self.segments.push(Segment { reader, first, catalog, slots, spans, sketches });
        }
        self.catalogs.push(catalog);
        Ok(self)
    }

    /// Counts every version of a file, and deleted ones until the index is compacted.
    pub fn doc_count(&self) -> Doc {
        self.segments.last().map_or(0, |segment| segment.first + segment.reader.max_doc())
    }
}
