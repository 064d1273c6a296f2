//! The inputs of ranking. They are plain data, so ranking never reads the index.

use pulse_store::RepoName;

use super::bm25;
use crate::query::{LineKind, Quotation, Term};
use crate::role::Role;
use crate::storage::schema::Span;
use crate::words::is_unspaced;
use crate::{Kind, Query};

/// Flattens IDF, since a query's rarest words are often incidental to it.
const IDF_EXPONENT: f32 = 0.75;
/// The weight of a term that some file uses in a declared name, relative to one that none does.
const IN_A_NAME: f32 = 1.4;

/// A query with its term weights and the collection's statistics.
pub(crate) struct WeightedQuery<'a> {
    pub(crate) parsed: &'a Query,
    pub(crate) terms: Vec<WeightedTerm<'a>>,
    /// Pairs of indexes into `terms` that are adjacent in the prompt.
    pub(crate) bigrams: Vec<[usize; 2]>,
    /// The same for the two halves of a name such as `Cart.total`.
    pub(crate) qualified_names: Vec<[usize; 2]>,
    /// Each quotation, with the indexes of its terms.
    pub(crate) quotations: Vec<(&'a Quotation, Vec<usize>)>,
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

    /// The total weight of the terms whose occurrences in `candidate` pass `counts`.
    pub(crate) fn weight_where(
        &self,
        candidate: &Candidate,
        counts: impl Fn(&WeightedTerm, &Occurrences) -> bool,
    ) -> f32 {
        let counted = self.found_in(candidate).filter(|(weighted, found)| counts(weighted, found));
        counted.map(|(weighted, _)| weighted.weight).sum()
    }

    /// BM25 of each of the candidate's chunks.
    pub(crate) fn score_chunks(&self, candidate: &Candidate) -> Vec<f32> {
        let mut scores = vec![0.0; candidate.spans.len()];
        for (weighted, found) in self.found_in(candidate) {
            for (chunk, count) in candidate.by_chunk(&found.in_text) {
                let length = f32::from(candidate.spans[chunk].bytes) / self.chunk_bytes;
                scores[chunk] +=
                    weighted.weight * bm25::saturation(count as f32, length, bm25::CHUNK);
            }
        }
        scores
    }

    /// The total weight of the terms that were written as words. Never 0.
    pub(crate) fn weight_of_words(&self) -> f32 {
        self.words().map(|weighted| weighted.weight).sum::<f32>().max(f32::EPSILON)
    }

    /// The share of the query's weight that identifiers have, from 0 to 1.
    pub(crate) fn share_of_identifiers(&self) -> f32 {
        let names = self.words().filter(|weighted| weighted.term.is_identifier);
        names.map(|weighted| weighted.weight).sum::<f32>() / self.weight_of_words()
    }

    fn words(&self) -> impl Iterator<Item = &WeightedTerm<'_>> {
        self.terms.iter().filter(|weighted| weighted.term.stands_alone)
    }

    /// Fills `bigrams`, `qualified_names` and `quotations`, once `terms` is complete.
    pub(crate) fn group_terms(&mut self) {
        let position = |text: &String| self.terms.iter().position(|it| it.term.text == *text);
        let names = self.parsed.qualified_names.iter();
        self.qualified_names = names
            .filter_map(|[owner, member]| Some([position(owner)?, position(member)?]))
            .collect();
        let quotations = self.parsed.quotations.iter();
        self.quotations =
            quotations.map(|it| (it, it.terms.iter().filter_map(position).collect())).collect();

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
    /// `query_weight` times IDF: in the text, among names, and among paths.
    pub(crate) weight: f32,
    pub(crate) weight_in_names: f32,
    pub(crate) weight_in_path: f32,
}

/// The number of files that have a term, in each field.
#[derive(Clone, Copy)]
pub(crate) struct DocFrequencies {
    pub(crate) text: u32,
    /// Counts only production code, knowledge, and the kinds of file that the query asks for.
    pub(crate) primary_text: u32,
    pub(crate) path: u32,
    pub(crate) names: u32,
    pub(crate) declared: u32,
}

impl<'a> WeightedTerm<'a> {
    pub(crate) fn new(term: &'a Term, doc_freqs: DocFrequencies, files: u32) -> Self {
        let query_weight = query_weight(term) * if doc_freqs.names > 0 { IN_A_NAME } else { 1.0 };
        let [weight, weight_in_names, weight_in_path] =
            [doc_freqs.text.max(doc_freqs.path), doc_freqs.names, doc_freqs.path]
                .map(|doc_freq| query_weight * bm25::idf(doc_freq, files).powf(IDF_EXPONENT));
        Self { term, doc_freqs, query_weight, weight, weight_in_names, weight_in_path }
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
    let factors = [
        (term.in_headline, 1.9),
        (term.is_identifier, 1.4),
        (term.in_backticks, 1.3),
        // Its parts are terms too.
        (term.is_compound, 0.6),
        (term.is_joined, 0.7),
        (!term.stands_alone, 0.8),
        (!term.is_topical, 0.85),
        (term.line_kind == LineKind::Form, 0.7),
        (term.line_kind == LineKind::Pasted, 0.55),
    ];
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
    /// The language that most of its repository is in.
    pub(crate) repo_language: Option<&'a str>,
    pub(crate) length: u32,
    pub(crate) spans: Vec<Span>,
    /// A sample of its lines.
    pub(crate) sketch: Vec<u32>,
    /// The votes of the commits that are like the query.
    pub(crate) votes: f32,
    /// One entry for each of the query's terms.
    pub(crate) terms: Vec<Occurrences>,
    /// One for each span.
    pub(crate) chunk_scores: Vec<f32>,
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
        let mut chunk = 0;
        std::iter::from_fn(move || {
            let first = *lines.first()?;
            while chunk + 1 < self.spans.len() && self.end_of(chunk) <= first {
                chunk += 1;
            }
            let end = self.end_of(chunk);
            let count = lines.iter().take_while(|&&line| line < end).count().max(1);
            lines = &lines[count..];
            Some((chunk, count))
        })
    }

    /// The line after the chunk's last.
    pub(crate) fn end_of(&self, chunk: usize) -> u32 {
        self.spans.get(chunk + 1).map_or(u32::MAX, |next| next.first_line)
    }

    pub(crate) fn chunk_at(&self, line: u32) -> usize {
        self.spans.partition_point(|span| span.first_line <= line).saturating_sub(1)
    }
}

/// Each of the sorted `lines`, once.
pub(super) fn distinct(lines: &[u32]) -> impl Iterator<Item = u32> {
    lines.chunk_by(u32::eq).map(|repeats| repeats[0])
}

/// Given each term's weight and sorted lines: the first line with the most weight, and that weight.
pub(super) fn best_line<'a>(terms: impl Iterator<Item = (f32, &'a [u32])>) -> Option<(u32, f32)> {
    let weighted = |(weight, lines): (f32, &'a [u32])| distinct(lines).map(move |it| (it, weight));
    let mut all: Vec<_> = terms.flat_map(weighted).collect();
    all.sort_by_key(|&(line, _)| line);
    let lines = all.chunk_by(|a, b| a.0 == b.0);
    let lines = lines.map(|terms| (terms[0].0, terms.iter().map(|it| it.1).sum::<f32>()));
    lines.rev().max_by(|a, b| a.1.total_cmp(&b.1))
}
