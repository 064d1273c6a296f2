//! Whether a match is sure enough to hand to an agent that did not ask.
//!
//! A score only orders matches: the best of nothing still scores highest. So the bar counts points
//! of plain evidence instead, which mean the same in a project of five files and of fifty thousand.

use super::{Candidate, Question, prior};
use crate::Kind;
use crate::query::Term;

const BAR: i32 = 6;
/// A long prompt shares a few words with anything, so each so many words raise the bar by one.
const WORDS_A_POINT: i32 = 5;

/// For each topical word in the path or the chunk.
const WORD: i32 = 2;
const IN_A_NAME: i32 = 1;
const IN_THE_PATH: i32 = 2;
const IDENTIFIER: i32 = 2;
/// Two words of the prompt are one name here.
const JOINED: i32 = 1;
/// No topical word of the first line is left over.
const ALL_OF_IT: i32 = 1;
/// Notes are few, so they seldom match by chance.
const NOTE: i32 = 2;
const CLOSE_IN_MEANING: i32 = 2;
/// For each word of the first line that the whole project lacks.
const FOREIGN_WORD: i32 = -1;
const MOST_FOREIGN_WORDS: usize = 3;
const ASIDE: i32 = -3;

const CLOSE_COSINE: f32 = 0.45;
/// A note as near as this, and nearly the nearest, needs no word in common with the prompt.
const PARAPHRASE_COSINE: f32 = 0.32;
const BEHIND_THE_NEAREST: f32 = 0.07;
/// The meaning of fewer words is too vague to go by.
const PARAPHRASE_WORDS: usize = 2;

/// A match must also score this much of the best one of its kind that has the points.
const SHARE_OF_BEST: f32 = 0.6;

pub(super) struct Bar<'a> {
    question: &'a Question<'a>,
    points: i32,
    paraphrase_cosine: Option<f32>,
    best_file: Option<f32>,
    best_note: Option<f32>,
}

impl<'a> Bar<'a> {
    pub(super) fn new(question: &'a Question, candidates: &[Candidate]) -> Self {
        let said = question.query.terms.iter().filter(|term| term.is_topical).count();
        let sought = question.terms.iter().filter(|sought| sought.term.is_topical).count();
        let notes = candidates.iter().filter(|candidate| candidate.kind == Kind::Knowledge);
        let nearest = notes.map(Candidate::cosine).fold(0.0, f32::max);
        Self {
            question,
            points: BAR + sought as i32 / WORDS_A_POINT,
            paraphrase_cosine: (said >= PARAPHRASE_WORDS)
                .then(|| PARAPHRASE_COSINE.max(nearest - BEHIND_THE_NEAREST)),
            best_file: None,
            best_note: None,
        }
    }

    /// To be asked of the highest scores first.
    pub(super) fn is_cleared_by(&mut self, candidate: &Candidate, score: f32) -> bool {
        let is_note = candidate.kind == Kind::Knowledge;
        let best = if is_note { &mut self.best_note } else { &mut self.best_file };
        let has_points =
            candidate.named.is_some() || points(self.question, candidate) >= self.points;
        has_points && score >= SHARE_OF_BEST * *best.get_or_insert(score)
            || is_note && self.paraphrase_cosine.is_some_and(|least| candidate.cosine() >= least)
    }
}

fn points(question: &Question, candidate: &Candidate) -> i32 {
    let topical = || question.found_in(candidate).filter(|(sought, _)| sought.term.is_topical);
    let count = |words: usize| words as i32;
    let together = most_in_one_chunk(question, candidate);
    let in_names =
        topical().filter(|(_, found)| found.in_path || !found.in_names.is_empty()).count();
    let in_path = topical().filter(|(_, found)| found.in_path).count();
    let headline = || topical().filter(|(sought, _)| sought.term.in_headline);
    let foreign = headline().filter(|(sought, _)| sought.is_foreign()).count();

    let is_here = |wanted: fn(&Term) -> bool| {
        question.found_in(candidate).any(|(sought, found)| wanted(sought.term) && found.is_any())
    };
    let bonuses = [
        (IDENTIFIER, is_here(|term| term.is_identifier)),
        (JOINED, is_here(|term| term.is_joined)),
        (ALL_OF_IT, in_names > 0 && together >= headline().count()),
        (NOTE, candidate.kind == Kind::Knowledge),
        (CLOSE_IN_MEANING, candidate.cosine() >= CLOSE_COSINE),
        (ASIDE, prior::is_aside(question, candidate)),
    ];
    WORD * count(together)
        + IN_A_NAME * count(in_names)
        + IN_THE_PATH * count(in_path)
        + FOREIGN_WORD * count(foreign.min(MOST_FOREIGN_WORDS))
        + bonuses.iter().filter(|(_, applies)| *applies).map(|(points, _)| points).sum::<i32>()
}

/// Of the topical words. Those in the path count for every chunk.
fn most_in_one_chunk(question: &Question, candidate: &Candidate) -> usize {
    let (mut in_path, mut in_chunks) = (0, vec![0; candidate.spans.len()]);
    for (_, found) in question.found_in(candidate).filter(|(sought, _)| sought.term.is_topical) {
        match found.in_path {
            true => in_path += 1,
            false => candidate.by_chunk(&found.in_text).for_each(|(at, _)| in_chunks[at] += 1),
        }
    }
    in_path + in_chunks.into_iter().max().unwrap_or(0)
}
