//! The postings of one term in one field, across the segments.

use std::sync::Arc;

use pulse_base::Result;
use tantivy::postings::{Postings as _, TermInfo};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{DocSet, InvertedIndexReader};

use crate::Index;
use crate::index::Doc;
use crate::storage::damaged;

/// The terms of one field.
pub(super) struct Dictionary {
    /// With the documents of each segment.
    segments: Vec<(Arc<InvertedIndexReader>, std::ops::Range<Doc>)>,
}

/// Where a term's postings lie in each segment of its dictionary.
pub(super) struct Postings(Vec<Option<TermInfo>>);

impl Postings {
    /// Deleted documents and other checkouts' count too, so this is a cost and no statistic.
    pub(super) fn len(&self) -> u32 {
        self.0.iter().flatten().map(|info| info.doc_freq).sum()
    }
}

impl Dictionary {
    pub(super) fn of(index: &Index, field: Field) -> Result<Self> {
        let segments = index.parts.iter().map(|part| {
            let terms = part.reader.inverted_index(field).map_err(damaged)?;
            Ok((terms, part.first..part.first + part.reader.max_doc()))
        });
        Ok(Self { segments: segments.collect::<Result<_>>()? })
    }

    pub(super) fn look_up(&self, term: &str) -> Result<Postings> {
        let infos = self.segments.iter().map(|(terms, _)| terms.terms().get(term).map_err(damaged));
        infos.collect::<Result<_>>().map(Postings)
    }

    /// Visits each document that has the term, with how often it does.
    pub(super) fn scan(&self, postings: &Postings, mut visit: impl FnMut(Doc, u32)) -> Result<()> {
        for ((terms, docs), info) in self.segments.iter().zip(&postings.0) {
            let Some(info) = info else { continue };
            let mut blocks = terms
                .read_block_postings_from_terminfo(info, IndexRecordOption::WithFreqs)
                .map_err(damaged)?;
            while !blocks.docs().is_empty() {
                for (place, doc) in blocks.docs().iter().enumerate() {
                    visit(docs.start + doc, blocks.freq(place));
                }
                blocks.advance();
            }
        }
        Ok(())
    }

    /// Visits each of the sorted `wanted` that has the term, by its place in that list, with the
    /// line of every occurrence. A field without positions gives no lines.
    pub(super) fn locate(
        &self,
        postings: &Postings,
        wanted: &[Doc],
        mut visit: impl FnMut(usize, Vec<u32>),
    ) -> Result<()> {
        for ((terms, docs), info) in self.segments.iter().zip(&postings.0) {
            let mut here =
                wanted.iter().enumerate().filter(|(_, doc)| docs.contains(doc)).peekable();
            let Some(info) = info.as_ref().filter(|_| here.peek().is_some()) else { continue };
            let detail = IndexRecordOption::WithFreqsAndPositions;
            let mut cursor = terms.read_postings_from_terminfo(info, detail).map_err(damaged)?;
            for (place, doc) in here {
                let doc = doc - docs.start;
                if cursor.doc() <= doc && cursor.seek(doc) == doc {
                    let mut lines = Vec::new();
                    cursor.positions(&mut lines);
                    visit(place, lines);
                }
            }
        }
        Ok(())
    }
}
