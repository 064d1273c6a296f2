//! Signals from where the query's terms occur in a file's text.

use itertools::Itertools;

use crate::Kind;
use crate::rank::features::{best_line, distinct};
use crate::rank::{Candidate, Occurrences, WeightedQuery, WeightedTerm, bm25};

/// The weights of a file's best chunks, in order.
const BEST_CHUNKS: [f32; 3] = [1.0, 0.4, 0.4];
const OPENING_LINES: u32 = 15;
/// The worth of a quotation that is only a guess.
const GUESS: f32 = 0.3;

pub(super) fn best_chunks(_: &WeightedQuery, candidate: &Candidate) -> f32 {
    let best = candidate.chunk_scores.iter().k_largest_by(BEST_CHUNKS.len(), |a, b| a.total_cmp(b));
    best.zip(BEST_CHUNKS).map(|(score, weight)| score * weight).sum()
}

pub(super) fn whole_file(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let length = query.length_of(candidate);
    let score_of =
        |found: &Occurrences| bm25::saturation(found.in_text.len() as f32, length, bm25::FILE);
    query.found_in(candidate).map(|(weighted, found)| weighted.weight * score_of(found)).sum()
}

/// A file's first lines say what it is for, and what it uses.
pub(super) fn opening(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    query.weight_where(candidate, |_, found| {
        found.in_text.first().is_some_and(|&line| line < OPENING_LINES)
    })
}

/// IDF is a logarithm, so it understates a word that only one or two production files have.
pub(super) fn rare_words(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let score_of = |(weighted, found): (&WeightedTerm, &Occurrences)| {
        weighted.weight * bm25::exclusiveness(&found.in_text, weighted.doc_freqs.primary_text)
    };
    query.found_in(candidate).map(score_of).sum()
}

/// Terms that are adjacent in the prompt occur on one line.
pub(super) fn phrases(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let score_of = |&[one, next]: &[usize; 2]| {
        let [ones, nexts] = [one, next].map(|position| &candidate.terms[position].in_text);
        let shared = distinct(ones).filter(|line| nexts.binary_search(line).is_ok()).count() as f32;
        query.terms[one].weight.min(query.terms[next].weight) * shared / (shared + 1.0)
    };
    query.bigrams.iter().map(score_of).sum()
}

/// The share of the query that is a quotation of one of the file's lines.
pub(super) fn quotation(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    quoted_line(query, candidate).map_or(0.0, |(_, weight)| weight / query.weight_of_words())
}

/// The line that the query quotes most of, and the weight of those terms.
pub(crate) fn quoted_line(query: &WeightedQuery, candidate: &Candidate) -> Option<(u32, f32)> {
    // In prose a line is often a paragraph, which has a prompt's words without being quoted.
    let quotations = query.quotations.iter();
    let quotations = quotations.filter(|(it, _)| !it.is_guess || candidate.kind == Kind::Source);
    let lines = quotations.filter_map(|(quotation, terms)| {
        let (line, weight) = line_with(terms, quotation.required, query, candidate)?;
        Some((line, if quotation.is_guess { weight * GUESS } else { weight }))
    });
    lines.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The best line for `terms`, if it has `required` of them.
fn line_with(
    terms: &[usize],
    required: usize,
    query: &WeightedQuery,
    candidate: &Candidate,
) -> Option<(u32, f32)> {
    let found = terms.iter().map(|&it| (query.terms[it].weight, &*candidate.terms[it].in_text));
    let found = found.filter(|(_, lines)| !lines.is_empty());
    if found.clone().count() < required {
        return None;
    }
    let (line, weight) = best_line(found.clone())?;
    let on_line = found.filter(|(_, lines)| lines.binary_search(&line).is_ok());
    (on_line.count() >= required).then_some((line, weight))
}
