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
    /// Each segment's reader, and the range of its document numbers.
    segments: Vec<(Arc<InvertedIndexReader>, std::ops::Range<Doc>)>,
}

/// Where a term's postings lie in each segment of its dictionary.
pub(super) struct Postings(Vec<Option<TermInfo>>);

impl Postings {
    /// Includes deleted documents and those of other checkouts, so it is only an estimate.
    pub(super) fn len(&self) -> u32 {
        self.0.iter().flatten().map(|info| info.doc_freq).sum()
    }
}

impl Dictionary {
    pub(super) fn of(index: &Index, field: Field) -> Result<Self> {
        let segments = index.segments.iter().map(|segment| {
            let terms = segment.reader.inverted_index(field).map_err(damaged)?;
            Ok((terms, segment.first..segment.first + segment.reader.max_doc()))
        });
        Ok(Self { segments: segments.collect::<Result<_>>()? })
    }

    pub(super) fn look_up(&self, term: &str) -> Result<Postings> {
        let infos = self.segments.iter().map(|(terms, _)| terms.terms().get(term).map_err(damaged));
        infos.collect::<Result<_>>().map(Postings)
    }

    /// Visits each document that has the term, with the term's frequency in it.
    pub(super) fn scan(&self, postings: &Postings, mut visit: impl FnMut(Doc, u32)) -> Result<()> {
        for ((terms, docs), info) in self.segments.iter().zip(&postings.0) {
            let Some(info) = info else { continue };
            let mut blocks = terms
                .read_block_postings_from_terminfo(info, IndexRecordOption::WithFreqs)
                .map_err(damaged)?;
            while !blocks.docs().is_empty() {
                for (position, doc) in blocks.docs().iter().enumerate() {
                    visit(docs.start + doc, blocks.freq(position));
                }
                blocks.advance();
            }
        }
        Ok(())
    }

    /// For each document of the sorted `wanted` that has the term, calls `visit` with its index in
    /// `wanted` and the line of every occurrence. A field without positions gives no lines.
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
            for (position, doc) in here {
                let doc = doc - docs.start;
                if cursor.doc() <= doc && cursor.seek(doc) == doc {
                    let mut lines = Vec::new();
                    cursor.positions(&mut lines);
                    visit(position, lines);
                }
            }
        }
        Ok(())
    }
}
