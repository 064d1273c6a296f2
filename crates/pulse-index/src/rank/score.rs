//! Combines the signals into one score per candidate, and records what each contributed.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Candidate, WeightedQuery, prior, signals};
use crate::{Boost, Contribution, SearchOptions, words};

const NAMED_FILE: f32 = 0.85;
/// The weight of the cosine's excess over `UNRELATED_COSINE`.
const MEANING: f32 = 2.0;
const UNRELATED_COSINE: f32 = 0.2;
/// These two multiply the score: 0.15 adds 15%.
const REPOSITORY: f32 = 0.15;
const BOOST: f32 = 0.3;

/// A reason for a score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema, strum::Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "lowercase")]
pub enum Signal {
    Chunk,
    File,
    #[strum(to_string = "first line")]
    FirstLine,
    Declarations,
    Identifier,
    Phrase,
    Path,
    #[strum(to_string = "file name")]
    FileName,
    Area,
    #[strum(to_string = "named file")]
    NamedFile,
    Meaning,
    History,
    Prior,
    #[strum(to_string = "this repository")]
    CurrentRepo,
    #[strum(to_string = "named repository")]
    NamedRepo,
    #[strum(to_string = "same file")]
    SameFile,
    Heat,
    #[strum(to_string = "source of a copy")]
    Source,
}

#[derive(Clone, Default)]
pub(crate) struct Score {
    pub(crate) total: f32,
    pub(crate) parts: Vec<Contribution>,
}

impl Score {
    fn add(&mut self, signal: Signal, amount: f32) {
        if amount != 0.0 {
            self.total += amount;
            self.parts.push(Contribution { signal, amount });
        }
    }

    pub(super) fn raise_to(&mut self, signal: Signal, total: f32) {
        self.add(signal, (total - self.total).max(0.0));
    }

    pub(super) fn scale(&mut self, signal: Signal, factor: f32) {
        self.add(signal, self.total * (factor - 1.0));
    }
}

pub(super) fn score_all(
    query: &WeightedQuery,
    candidates: &[Candidate],
    options: &SearchOptions,
) -> Vec<Score> {
    let mut scores = vec![Score::default(); candidates.len()];
    for (signal, mut weight, measure) in signals::LEXICAL {
        if signal == Signal::Identifier {
            weight *= query.share_of_identifiers();
        }
        let values: Vec<_> = candidates.iter().map(|it| measure(query, it)).collect();
        let highest = values.iter().copied().fold(f32::EPSILON, f32::max);
        for (score, value) in scores.iter_mut().zip(values) {
            score.add(signal, weight * value / highest);
        }
    }

    let named_repo = |candidate: &Candidate| {
        let name = candidate.repo.and_then(|repo| words::as_one_term(repo.as_str()));
        name.is_some_and(|name| query.parsed.headline_has(&name))
    };
    let is_named: Vec<_> = candidates.iter().map(named_repo).collect();
    let names_a_repo = is_named.contains(&true);
    for ((score, candidate), is_named) in scores.iter_mut().zip(candidates).zip(is_named) {
        let probability = candidate.named.map_or(0.0, |(_, probability)| probability);
        score.add(Signal::NamedFile, NAMED_FILE * probability);
        score.add(Signal::Meaning, MEANING * (candidate.cosine() - UNRELATED_COSINE).max(0.0));
        score.scale(Signal::Prior, prior::factor(query, candidate));
        let is_here = candidate.repo.is_some() && candidate.repo == options.current_repo.as_ref();
        if is_named {
            score.scale(Signal::NamedRepo, 1.0 + REPOSITORY);
        } else if is_here && !names_a_repo {
            score.scale(Signal::CurrentRepo, 1.0 + REPOSITORY);
        }
        let applies = |boost: &&Boost| {
            candidate.repo == Some(&boost.repo) && candidate.path == boost.path.as_str()
        };
        for boost in options.boosts.iter().filter(applies) {
            score.scale(Signal::Heat, 1.0 + BOOST * boost.strength);
        }
    }
    scores
}
