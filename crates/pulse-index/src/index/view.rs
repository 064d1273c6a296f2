//! The index filtered to one checkout per repository, so that each file has one visible version.

use std::path::Path;

use pulse_base::Result;
use pulse_store::{RepoName, RepoPath};
use rustc_hash::FxHashSet;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, TERMINATED, Term};

use super::{Index, Segment};
use crate::entry::{CHUNKS_PER_PAGE, Chunk, Record};
use crate::ids::{ChunkId, FileKey};
use crate::storage::catalog::{Catalog, Row, Slot};
use crate::storage::damaged;
use crate::storage::schema::{self, Span};
use crate::walk::LARGE_FILE_BYTES;
use crate::{Kind, Passage, Viewpoint};

/// Reading them all at once would touch fresh memory, which is slow in a new process.
const SLOTS_PER_BLOCK: usize = 256;

/// A document's number among those of all the segments.
pub(crate) type Doc = u32;

pub(crate) struct View<'a> {
    pub(crate) index: &'a Index,
    viewpoint: Viewpoint,
    /// The slots whose visibility here is the opposite of that in the main checkouts.
    differences: FxHashSet<Slot>,
}

/// A file version or knowledge record that is visible in a [`View`].
#[derive(Clone, Copy)]
pub(crate) struct VisibleDoc<'a> {
    pub(crate) doc: Doc,
    pub(crate) kind: Kind,
    pub(crate) row: &'a Row,
    catalog: &'a Catalog,
    segment: &'a Segment,
}

impl<'a> View<'a> {
    pub(crate) fn new(index: &'a Index, viewpoint: &Viewpoint) -> Self {
        let catalog = &index.catalogs[0];
        let checkouts = viewpoint.checkouts.iter().filter_map(|it| catalog.checkout(&it.0, &it.1));
        let slots = checkouts.flat_map(|checkout| catalog.slots(&checkout.differences));
        let differences = slots.chain(index.outdated.clone()).collect();
        Self { index, viewpoint: viewpoint.clone(), differences }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = VisibleDoc<'a>> {
        self.index.segments.iter().flat_map(move |segment| {
            let end = segment.reader.max_doc();
            (0..end).step_by(SLOTS_PER_BLOCK).flat_map(move |first| {
                let mut slots = [0; SLOTS_PER_BLOCK];
                let count = SLOTS_PER_BLOCK.min((end - first) as usize);
                segment.slots.values.get_range(first.into(), &mut slots[..count]);
                let docs = (first..end).zip(slots);
                docs.filter_map(move |(doc, slot)| self.if_visible(segment, doc, slot as Slot))
            })
        })
    }

    pub(crate) fn at(&self, doc: Doc) -> Option<VisibleDoc<'a>> {
        let segment = self.index.segment_of(doc)?;
        let doc = doc - segment.first;
        self.if_visible(segment, doc, segment.slots.first(doc)? as Slot)
    }

    /// The visible documents that have `term` in `field`.
    pub(crate) fn with_term(&self, field: Field, term: &str) -> Result<Vec<VisibleDoc<'a>>> {
        let term = Term::from_field_text(field, term);
        let mut found = Vec::new();
        for segment in &self.index.segments {
            let terms = segment.reader.inverted_index(field).map_err(damaged)?;
            let postings = terms.read_postings(&term, IndexRecordOption::Basic).map_err(damaged)?;
            let Some(mut postings) = postings else { continue };
            while postings.doc() != TERMINATED {
                found.extend(self.at(segment.first + postings.doc()));
                postings.advance();
            }
        }
        Ok(found)
    }

    pub(crate) fn with_key(&self, key: FileKey) -> Result<Vec<VisibleDoc<'a>>> {
        self.with_term(schema::KEYS, &key.to_string())
    }

    pub(crate) fn file(&self, repo: &RepoName, path: &RepoPath) -> Result<Option<VisibleDoc<'a>>> {
        let found = self.with_key(FileKey::of(repo.as_str(), path.as_str()))?;
        Ok(found
            .into_iter()
            .find(|visible| visible.repo() == Some(repo) && visible.path() == path.as_str()))
    }

    /// The root of the checkout in which to open the file.
    pub(crate) fn root_of(&self, visible: &VisibleDoc<'a>) -> Option<&Path> {
        let repo = visible.catalog.repo(visible.row).filter(|_| visible.kind != Kind::Knowledge)?;
        self.viewpoint.root_of(&repo.name).or(repo.checkouts.first()?.root.as_deref())
    }

    /// A chunk of `page`, as a passage.
    pub(crate) fn passage(
        &self,
        visible: &VisibleDoc<'a>,
        page: &Record,
        chunk: &Chunk,
    ) -> Result<Passage> {
        let is_large = u64::from(visible.row.length) > LARGE_FILE_BYTES;
        let (id, path) = match visible.repo().filter(|_| visible.kind != Kind::Knowledge) {
            Some(repo) => {
                let id =
                    ChunkId { file: FileKey::of(repo.as_str(), visible.path()), content: chunk.id };
                (id.to_string(), Some(RepoPath::new(visible.path())?))
            }
            None => (visible.path().to_owned(), None),
        };
        Ok(Passage {
            id,
            kind: visible.kind,
            repo: visible.repo().cloned(),
            path,
            lines: chunk.lines,
            title: chunk.title.clone(),
            text: page.text_of(chunk).to_owned(),
            root: self.root_of(visible).map(Path::to_owned),
            file_hash: visible.row.hash,
            checked_at: is_large.then_some(self.index.checked_at),
        })
    }

    fn if_visible(&self, segment: &'a Segment, doc: DocId, slot: Slot) -> Option<VisibleDoc<'a>> {
        let catalog = &self.index.catalogs[segment.catalog];
        // The slot of a deleted document may belong to another version by now.
        let row = catalog.rows().get(slot as usize).filter(|_| !segment.reader.is_deleted(doc))?;
        let differs = segment.catalog == 0 && self.differences.contains(&slot);
        let kind = row.kind().filter(|_| row.is_in_main() != differs)?;
        Some(VisibleDoc { doc: segment.first + doc, kind, row, catalog, segment })
    }
}

impl<'a> VisibleDoc<'a> {
    /// `None` for knowledge about the whole project.
    pub(crate) fn repo(&self) -> Option<&'a RepoName> {
        self.catalog.repo(self.row).map(|repo| &repo.name)
    }

    pub(crate) fn repo_language(&self) -> Option<&'a str> {
        self.catalog.repo(self.row)?.language.as_deref()
    }

    /// For knowledge, the record's id.
    pub(crate) fn path(&self) -> &'a str {
        self.catalog.path(self.row)
    }

    pub(crate) fn spans(&self) -> Vec<Span> {
        self.segment.spans.values_for_doc(self.doc - self.segment.first).map(Span::unpack).collect()
    }

    pub(crate) fn sketch(&self) -> Vec<u32> {
        let hashes = self.segment.sketches.values_for_doc(self.doc - self.segment.first);
        hashes.map(|hash| hash as u32).collect()
    }

    /// The chunk at `position` among the file's, and the page that has its text.
    pub(crate) fn chunk(&self, position: usize) -> Result<(Record, Chunk)> {
        let mut page = self.segment.page(self.doc + (position / CHUNKS_PER_PAGE) as Doc)?;
        let chunk = std::mem::take(&mut page.chunks).into_iter().nth(position % CHUNKS_PER_PAGE);
        Ok((page, chunk.ok_or_else(|| damaged("a chunk is missing"))?))
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = Result<Record>> {
        let count = self.row.chunks.div_ceil(CHUNKS_PER_PAGE as u32).max(1);
        (self.doc..self.doc + count).map(|doc| self.segment.page(doc))
    }

    pub(crate) fn text(&self) -> Result<String> {
        self.pages().map(|page| Ok(page?.text)).collect()
    }
}
