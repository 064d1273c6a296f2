//! Fusing the signals into one score for each candidate, which stays the sum of its parts.

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::Serialize;

use super::{Candidate, Question, prior, signals};
use crate::{Contribution, Kind, SearchOptions, Target, words};

const NAMED_FILE: f32 = 0.85;
/// For each unit of cosine above that of texts with nothing in common.
const MEANING: f32 = 2.0;
const UNRELATED_COSINE: f32 = 0.2;
/// These two are shares of the score so far.
const REPOSITORY: f32 = 0.15;
const BOOST: f32 = 0.3;

/// A reason for a score.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Signal {
    Chunk,
    File,
    FirstLine,
    Declarations,
    Identifier,
    Phrase,
    Path,
    FileName,
    Area,
    NamedFile,
    Meaning,
    Prior,
    CurrentRepo,
    NamedRepo,
    SameFile,
    Heat,
    Link,
    Anchor,
}

impl Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Chunk => "chunk",
            Self::File => "file",
            Self::FirstLine => "first line",
            Self::Declarations => "declarations",
            Self::Identifier => "identifier",
            Self::Phrase => "phrase",
            Self::Path => "path",
            Self::FileName => "file name",
            Self::Area => "area",
            Self::NamedFile => "named file",
            Self::Meaning => "meaning",
            Self::Prior => "prior",
            Self::CurrentRepo => "this repository",
            Self::NamedRepo => "named repository",
            Self::SameFile => "same file",
            Self::Heat => "heat",
            Self::Link => "link",
            Self::Anchor => "anchor",
        })
    }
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

    pub(super) fn scale(&mut self, signal: Signal, factor: f32) {
        self.add(signal, self.total * (factor - 1.0));
    }
}

pub(super) fn of_all(
    question: &Question,
    candidates: &[Candidate],
    options: &SearchOptions,
) -> Vec<Score> {
    let mut scores = vec![Score::default(); candidates.len()];
    for (signal, mut weight, measure) in signals::OF_WORDS {
        if signal == Signal::Identifier {
            weight *= question.share_of_identifiers();
        }
        let values: Vec<_> = candidates.iter().map(|it| measure(question, it)).collect();
        let highest = values.iter().copied().fold(f32::EPSILON, f32::max);
        for (score, value) in scores.iter_mut().zip(values) {
            score.add(signal, weight * value / highest);
        }
    }

    let named_repo = |candidate: &Candidate| {
        let name = candidate.repo.and_then(|repo| words::as_one_term(repo.as_str()));
        name.is_some_and(|name| question.query.headline_has(&name))
    };
    let is_named: Vec<_> = candidates.iter().map(named_repo).collect();
    let names_a_repo = is_named.contains(&true);
    for ((score, candidate), is_named) in scores.iter_mut().zip(candidates).zip(is_named) {
        let sureness = candidate.named.map_or(0.0, |(_, sureness)| sureness);
        score.add(Signal::NamedFile, NAMED_FILE * sureness);
        score.add(Signal::Meaning, MEANING * (candidate.cosine() - UNRELATED_COSINE).max(0.0));
        score.scale(Signal::Prior, prior::factor(question, candidate));
        let is_here = candidate.repo.is_some() && candidate.repo == options.current_repo.as_ref();
        if is_named {
            score.scale(Signal::NamedRepo, 1.0 + REPOSITORY);
        } else if is_here && !names_a_repo {
            score.scale(Signal::CurrentRepo, 1.0 + REPOSITORY);
        }
        for boost in options.boosts.iter().filter(|boost| is_target(candidate, &boost.target)) {
            score.scale(boost.signal, 1.0 + BOOST * boost.strength);
        }
    }
    scores
}

fn is_target(candidate: &Candidate, target: &Target) -> bool {
    match target {
        Target::Repo(repo) => candidate.repo == Some(repo),
        Target::File(repo, path) => candidate.repo == Some(repo) && candidate.path == path.as_str(),
        Target::Note(id) => candidate.kind == Kind::Knowledge && candidate.path == id,
    }
}
