//! The inputs of ranking. They are plain data, so ranking never reads the index.

use pulse_store::RepoName;

use super::bm25;
use crate::query::Term;
use crate::role::Role;
use crate::storage::schema::Span;
use crate::words::is_unspaced;
use crate::{Kind, Query};

/// A query with its term weights and the collection's statistics.
pub(crate) struct WeightedQuery<'a> {
    pub(crate) parsed: &'a Query,
    pub(crate) terms: Vec<WeightedTerm<'a>>,
    /// Pairs of indexes into `terms` that are adjacent in the prompt.
    pub(crate) bigrams: Vec<[usize; 2]>,
    pub(crate) files: u32,
    /// The average lengths of a file and of a chunk.
    pub(crate) file_bytes: f32,
    pub(crate) chunk_bytes: f32,
}

impl WeightedQuery<'_> {
    /// Each term, with its occurrences in `candidate`.
    pub(crate) fn found_in<'c>(
        &self,
        candidate: &'c Candidate,
    ) -> impl Iterator<Item = (&WeightedTerm<'_>, &'c Occurrences)> {
        self.terms.iter().zip(&candidate.terms)
    }

    /// Its length relative to the average file's.
    pub(crate) fn length_of(&self, candidate: &Candidate) -> f32 {
        candidate.length as f32 / self.file_bytes
    }

    /// The share of the query's weight that identifiers have, from 0 to 1.
    pub(crate) fn share_of_identifiers(&self) -> f32 {
        let words = || self.terms.iter().filter(|weighted| weighted.term.stands_alone);
        let names = words().filter(|weighted| weighted.term.is_identifier);
        names.map(|weighted| weighted.weight).sum::<f32>()
            / words().map(|weighted| weighted.weight).sum::<f32>().max(f32::EPSILON)
    }

    /// Fills `bigrams` from the terms' order in the prompt.
    pub(crate) fn find_bigrams(&mut self) {
        let mut positions: Vec<_> = (0..self.terms.len()).collect();
        positions.retain(|&position| !self.terms[position].term.is_joined);
        positions.sort_by_key(|&position| self.terms[position].term.order);
        self.bigrams = positions.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    }
}

pub(crate) struct WeightedTerm<'a> {
    pub(crate) term: &'a Term,
    pub(crate) doc_freqs: DocFrequencies,
    pub(crate) query_weight: f32,
    /// `query_weight` times IDF.
    pub(crate) weight: f32,
}

/// The number of files that have a term, in each field.
#[derive(Clone, Copy)]
pub(crate) struct DocFrequencies {
    pub(crate) text: u32,
    pub(crate) path: u32,
    pub(crate) names: u32,
    pub(crate) declared: u32,
}

impl<'a> WeightedTerm<'a> {
    pub(crate) fn new(term: &'a Term, doc_freqs: DocFrequencies, files: u32) -> Self {
        let query_weight = query_weight(term);
        let weight = query_weight * bm25::idf(doc_freqs.text.max(doc_freqs.path), files);
        Self { term, doc_freqs, query_weight, weight }
    }

    /// True if no file has the term. Bigrams of unspaced scripts are exempt: most span two words.
    pub(crate) fn is_unknown(&self) -> bool {
        self.doc_freqs.text == 0
            && self.doc_freqs.path == 0
            && !self.term.text.starts_with(is_unspaced)
    }
}

/// A term's weight in the query: higher if it comes early, is repeated, or is written as code.
pub(crate) fn query_weight(term: &Term) -> f32 {
    let factors = [(term.in_headline, 2.5), (term.is_identifier, 1.4), (term.is_joined, 0.7)];
    let form: f32 = factors.iter().filter(|(applies, _)| *applies).map(|it| it.1).product();
    form * (1.0 + 0.4 * (term.count as f32).ln()) / (1.0 + term.order as f32 / 100.0)
}

/// A file or a knowledge record.
pub(crate) struct Candidate<'a> {
    pub(crate) repo: Option<&'a RepoName>,
    /// For knowledge, the record's id.
    pub(crate) path: &'a str,
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) is_deprioritised: bool,
    pub(crate) length: u32,
    pub(crate) spans: Vec<Span>,
    /// A sample of its lines.
    pub(crate) sketch: Vec<u32>,
    /// The votes of the commits that are like the query.
    pub(crate) votes: f32,
    /// One entry for each of the query's terms.
    pub(crate) terms: Vec<Occurrences>,
    /// If the prompt names this file: the line given, and the probability that this file is meant.
    pub(crate) named: Option<(Option<u32>, f32)>,
    /// The index of its summary nearest to the query, and their cosine.
    pub(crate) near: Option<(usize, f32)>,
}

/// Where one term occurs in one candidate: a line, counted from 0, for each occurrence.
#[derive(Debug, Clone, Default)]
pub(crate) struct Occurrences {
    pub(crate) in_text: Vec<u32>,
    pub(crate) in_path: bool,
    /// As a declared name or a heading, or a part of one.
    pub(crate) in_names: Vec<u32>,
    /// As the whole of a declared name.
    pub(crate) declared: Vec<u32>,
}

impl Occurrences {
    pub(crate) fn is_found(&self) -> bool {
        self.in_path || !self.in_text.is_empty()
    }
}

impl Candidate<'_> {
    /// 0 if it is not among the nearest.
    pub(crate) fn cosine(&self) -> f32 {
        self.near.map_or(0.0, |(_, cosine)| cosine)
    }

    /// Each chunk that has some of the sorted `lines`, and how many.
    pub(crate) fn by_chunk(&self, mut lines: &[u32]) -> impl Iterator<Item = (usize, usize)> {
        std::iter::from_fn(move || {
            let chunk = self.chunk_at(*lines.first()?);
            let end = self.spans.get(chunk + 1).map_or(u32::MAX, |next| next.first_line);
            let count = lines.iter().take_while(|&&line| line < end).count().max(1);
            lines = &lines[count..];
            Some((chunk, count))
        })
    }

    pub(crate) fn chunk_at(&self, line: u32) -> usize {
        self.spans.partition_point(|span| span.first_line <= line).saturating_sub(1)
    }
}
