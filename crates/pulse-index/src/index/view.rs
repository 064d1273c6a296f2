//! The index as one reader sees it: of each file, the version that their checkout holds.

use std::path::Path;

use pulse_base::Result;
use pulse_store::{RepoName, RepoPath};
use rustc_hash::FxHashSet;
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocId, DocSet, TERMINATED, Term};

use super::{Index, Part};
use crate::entry::Record;
use crate::ids::FileKey;
use crate::storage::catalog::{Catalog, Row, Slot};
use crate::storage::damaged;
use crate::storage::schema::{self, Span};
use crate::{Kind, Passage, Viewpoint};

/// A document's number among those of all the segments.
pub(crate) type Doc = u32;

pub(crate) struct View<'a> {
    pub(crate) index: &'a Index,
    viewpoint: &'a Viewpoint,
    /// The slots of the generation on which this reader and the main checkouts disagree.
    differences: FxHashSet<Slot>,
}

/// A version of a file, or a knowledge record, that the reader sees.
#[derive(Clone, Copy)]
pub(crate) struct Seen<'a> {
    pub(crate) doc: Doc,
    pub(crate) kind: Kind,
    pub(crate) row: &'a Row,
    catalog: &'a Catalog,
    part: &'a Part,
}

impl<'a> View<'a> {
    pub(crate) fn new(index: &'a Index, viewpoint: &'a Viewpoint) -> Self {
        let catalog = &index.catalogs[0];
        let checkouts = catalog.header.repos.iter().filter_map(|repo| {
            let root = viewpoint.root_of(&repo.name)?;
            repo.checkouts.iter().find(|checkout| checkout.root.as_deref() == Some(root))
        });
        let differences = checkouts.flat_map(|checkout| catalog.slots(&checkout.differences));
        Self {
            index,
            viewpoint,
            differences: differences.chain(index.outdated.iter().copied()).collect(),
        }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Seen<'a>> {
        self.index.parts.iter().flat_map(move |part| {
            let mut slots = vec![0; part.reader.max_doc() as usize];
            part.slots.values.get_range(0, &mut slots);
            (0..).zip(slots).filter_map(move |(doc, slot)| self.seen(part, doc, slot as Slot))
        })
    }

    pub(crate) fn at(&self, doc: Doc) -> Option<Seen<'a>> {
        let part = self.index.part_of(doc)?;
        self.seen(part, doc - part.first, part.slots.first(doc - part.first)? as Slot)
    }

    /// Those that hold `term` in `field`.
    pub(crate) fn with_term(&self, field: Field, term: &str) -> Result<Vec<Seen<'a>>> {
        let term = Term::from_field_text(field, term);
        let mut found = Vec::new();
        for part in &self.index.parts {
            let terms = part.reader.inverted_index(field).map_err(damaged)?;
            let postings = terms.read_postings(&term, IndexRecordOption::Basic).map_err(damaged)?;
            let Some(mut postings) = postings else { continue };
            while postings.doc() != TERMINATED {
                found.extend(self.at(part.first + postings.doc()));
                postings.advance();
            }
        }
        Ok(found)
    }

    pub(crate) fn file(&self, repo: &RepoName, path: &RepoPath) -> Result<Option<Seen<'a>>> {
        let key = FileKey::of(repo.as_str(), path.as_str());
        let found = self.with_term(schema::KEYS, &key.to_string())?;
        Ok(found.into_iter().find(|seen| seen.repo() == Some(repo) && seen.path() == path.as_str()))
    }

    pub(crate) fn note(&self, id: &str) -> Result<Option<Seen<'a>>> {
        Ok(self.with_term(schema::KEYS, &schema::note_key(id))?.pop())
    }

    /// Where the reader would open the file.
    pub(crate) fn root_of(&self, seen: &Seen<'a>) -> Option<&'a Path> {
        let repo = seen.catalog.repo(seen.row).filter(|_| seen.kind != Kind::Knowledge)?;
        self.viewpoint.root_of(&repo.name).or(repo.checkouts.first()?.root.as_deref())
    }

    /// The chunk at `place` in the record of `seen`.
    pub(crate) fn passage(
        &self,
        seen: &Seen<'a>,
        record: &Record,
        place: usize,
    ) -> Result<Passage> {
        let chunk = record.chunks.get(place).ok_or_else(|| damaged("a chunk is missing"))?;
        let (id, path) = match seen.repo().filter(|_| seen.kind != Kind::Knowledge) {
            Some(repo) => {
                let id = record.id_of(FileKey::of(repo.as_str(), seen.path()), place);
                (id.to_string(), Some(RepoPath::new(seen.path())?))
            }
            None => (seen.path().to_owned(), None),
        };
        Ok(Passage {
            id,
            kind: seen.kind,
            repo: seen.repo().cloned(),
            path,
            lines: chunk.lines,
            title: chunk.title.clone(),
            text: record.text_of(chunk).to_owned(),
            root: self.root_of(seen).map(Path::to_owned),
            file_hash: seen.row.hash,
        })
    }

    fn seen(&self, part: &'a Part, doc: DocId, slot: Slot) -> Option<Seen<'a>> {
        let catalog = &self.index.catalogs[part.catalog];
        // The slot of a deleted document may belong to another version by now.
        let row = catalog.rows().get(slot as usize).filter(|_| !part.reader.is_deleted(doc))?;
        let differs = part.catalog == 0 && self.differences.contains(&slot);
        let kind = row.kind().filter(|_| row.is_in_main() != differs)?;
        Some(Seen { doc: part.first + doc, kind, row, catalog, part })
    }
}

impl<'a> Seen<'a> {
    /// `None` for knowledge about the whole project.
    pub(crate) fn repo(&self) -> Option<&'a RepoName> {
        self.catalog.repo(self.row).map(|repo| &repo.name)
    }

    /// For knowledge, the record's id.
    pub(crate) fn path(&self) -> &'a str {
        self.catalog.path(self.row)
    }

    pub(crate) fn spans(&self) -> Vec<Span> {
        self.part.spans.values_for_doc(self.doc - self.part.first).map(Span::unpack).collect()
    }

    pub(crate) fn record(&self) -> Result<Record> {
        self.part.record(self.doc)
    }
}
