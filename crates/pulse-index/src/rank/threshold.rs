//! The relevance threshold: whether to give a match to an agent that did not ask for it.
//!
//! Scores are relative: even when nothing is relevant, some file scores highest. So the threshold
//! counts points of evidence instead, which mean the same in a project of any size.

use super::{Candidate, WeightedQuery, prior};
use crate::Kind;
use crate::query::Term;

const MIN_POINTS: i32 = 6;
/// A long prompt shares a few words with any file, so one more point is required per this many
/// words.
const WORDS_PER_EXTRA_POINT: i32 = 5;

/// For each topical word in the path or the chunk.
const WORD: i32 = 2;
const IN_A_NAME: i32 = 1;
const IN_THE_PATH: i32 = 2;
const IDENTIFIER: i32 = 2;
/// Two adjacent words of the prompt occur as one identifier.
const JOINED: i32 = 1;
/// It matches as many topical words as the headline has, and at least one in a name or the path.
const WHOLE_HEADLINE: i32 = 1;
/// Notes are few, so they seldom match by chance.
const NOTE: i32 = 2;
const CLOSE_IN_MEANING: i32 = 2;
/// For each headline word that occurs nowhere in the project.
const UNKNOWN_WORD: i32 = -1;
const MAX_UNKNOWN_WORDS: usize = 3;
const SECONDARY: i32 = -3;

const CLOSE_COSINE: f32 = 0.45;
/// A knowledge record needs no word in common with the prompt if its cosine is at least this, and
/// within `MAX_COSINE_GAP` of the nearest record's.
const PARAPHRASE_COSINE: f32 = 0.32;
const MAX_COSINE_GAP: f32 = 0.07;
/// With fewer topical words, the prompt's embedding is too vague to trust.
const MIN_PARAPHRASE_WORDS: usize = 2;

/// A match must also reach this share of the best score among the passing files, or records.
const SHARE_OF_BEST: f32 = 0.6;

pub(super) struct Threshold<'a> {
    query: &'a WeightedQuery<'a>,
    points: i32,
    paraphrase_cosine: Option<f32>,
    best_file: Option<f32>,
    best_note: Option<f32>,
}

impl<'a> Threshold<'a> {
    pub(super) fn new(query: &'a WeightedQuery, candidates: &[Candidate]) -> Self {
        let topical_words = query.parsed.terms.iter().filter(|term| term.is_topical).count();
        let searched_words = query.terms.iter().filter(|weighted| weighted.term.is_topical).count();
        let notes = candidates.iter().filter(|candidate| candidate.kind == Kind::Knowledge);
        let nearest = notes.map(Candidate::cosine).fold(0.0, f32::max);
        Self {
            query,
            points: MIN_POINTS + searched_words as i32 / WORDS_PER_EXTRA_POINT,
            paraphrase_cosine: (topical_words >= MIN_PARAPHRASE_WORDS)
                .then(|| PARAPHRASE_COSINE.max(nearest - MAX_COSINE_GAP)),
            best_file: None,
            best_note: None,
        }
    }

    /// How many points it has beyond those required. Negative if it falls short.
    pub(super) fn spare_points(&self, candidate: &Candidate) -> i32 {
        points(self.query, candidate) - self.points
    }

    /// Must be called in descending order of score.
    pub(super) fn is_passed_by(
        &mut self,
        candidate: &Candidate,
        spare_points: i32,
        score: f32,
    ) -> bool {
        let is_note = candidate.kind == Kind::Knowledge;
        let best = if is_note { &mut self.best_note } else { &mut self.best_file };
        let has_points = candidate.named.is_some() || spare_points >= 0;
        has_points && score >= SHARE_OF_BEST * *best.get_or_insert(score)
            || is_note && self.paraphrase_cosine.is_some_and(|least| candidate.cosine() >= least)
    }
}

fn points(query: &WeightedQuery, candidate: &Candidate) -> i32 {
    let topical = || query.found_in(candidate).filter(|(weighted, _)| weighted.term.is_topical);
    let count = |words: usize| words as i32;
    let together = max_words_in_one_chunk(query, candidate);
    let in_names =
        topical().filter(|(_, found)| found.in_path || !found.in_names.is_empty()).count();
    let in_path = topical().filter(|(_, found)| found.in_path).count();
    let headline = || topical().filter(|(weighted, _)| weighted.term.in_headline);
    let unknown = headline().filter(|(weighted, _)| weighted.is_unknown()).count();

    let is_here = |wanted: fn(&Term) -> bool| {
        query.found_in(candidate).any(|(weighted, found)| wanted(weighted.term) && found.is_found())
    };
    let bonuses = [
        (IDENTIFIER, is_here(|term| term.is_identifier)),
        (JOINED, is_here(|term| term.is_joined)),
        (WHOLE_HEADLINE, in_names > 0 && together >= headline().count()),
        (NOTE, candidate.kind == Kind::Knowledge),
        (CLOSE_IN_MEANING, candidate.cosine() >= CLOSE_COSINE),
        (SECONDARY, prior::is_secondary(query, candidate)),
    ];
    WORD * count(together)
        + IN_A_NAME * count(in_names)
        + IN_THE_PATH * count(in_path)
        + UNKNOWN_WORD * count(unknown.min(MAX_UNKNOWN_WORDS))
        + bonuses.iter().filter(|(_, applies)| *applies).map(|(points, _)| points).sum::<i32>()
}

/// The most topical words found in one chunk. Words in the path count for every chunk.
fn max_words_in_one_chunk(query: &WeightedQuery, candidate: &Candidate) -> usize {
    let (mut in_path, mut in_chunks) = (0, vec![0; candidate.spans.len()]);
    for (_, found) in query.found_in(candidate).filter(|(weighted, _)| weighted.term.is_topical) {
        match found.in_path {
            true => in_path += 1,
            false => candidate.by_chunk(&found.in_text).for_each(|(at, _)| in_chunks[at] += 1),
        }
    }
    in_path + in_chunks.into_iter().max().unwrap_or(0)
}
