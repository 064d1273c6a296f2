//! What the evidence is worth.

pub(crate) mod bm25;
mod evidence;

use std::fmt::{self, Display};

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::evidence::{Candidate, Occurrences, Question, Sought, stress};
use crate::query::Intent;
use crate::role::Role;
use crate::{Contribution, Kind, SearchOptions, Target};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Signal {
    Chunk,
    File,
    Path,
    Declarations,
    Identifier,
    NamedFile,
    Meaning,
    CurrentRepo,
    Prior,
    Heat,
    Link,
    Anchor,
}

impl Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

pub(crate) struct Focus {
    pub(crate) first: u32,
    pub(crate) best: u32,
    pub(crate) last: u32,
}

pub(crate) struct Ranked {
    pub(crate) candidate: usize,
    pub(crate) chunk: usize,
    pub(crate) focus: Focus,
    pub(crate) score: f32,
    pub(crate) signals: Vec<Contribution>,
    pub(crate) clears_bar: bool,
}

pub(crate) fn role_factors(intent: &Intent) -> [f32; Role::ALL.len()] {
    Role::ALL.map(|role| match role {
        _ if intent.asks_for(role) => 1.5,
        Role::Main => 1.0,
        _ => 0.5,
    })
}

pub(crate) fn rank(
    question: &Question,
    candidates: &[Candidate],
    options: &SearchOptions,
) -> Vec<Ranked> {
    let measured: Vec<_> =
        candidates.iter().map(|candidate| measure(question, candidate)).collect();
    let most = |place: usize| {
        measured.iter().map(|(_, values)| values[place].2).fold(f32::EPSILON, f32::max)
    };
    let most = [0, 1, 2, 3, 4].map(most);
    let factors = role_factors(&question.query.intent);
    let mut ranked = Vec::new();
    for (place, (candidate, (chunk, values))) in candidates.iter().zip(measured).enumerate() {
        let mut signals = Vec::new();
        let mut add = |signal, amount: f32| {
            signals.extend((amount != 0.0).then_some(Contribution { signal, amount }))
        };
        let mut sum = 0.0;
        let named =
            (Signal::NamedFile, 0.5 * candidate.named.map_or(0.0, |(_, sureness)| sureness));
        let meaning = (Signal::Meaning, candidate.near.map_or(0.0, |(_, cosine)| cosine));
        let words = values
            .into_iter()
            .zip(most)
            .map(|((signal, weight, value), most)| (signal, weight * value / most));
        for (signal, amount) in words.chain([named, meaning]) {
            add(signal, amount);
            sum += amount;
        }
        let factor =
            if candidate.is_deprioritised { 0.5 } else { factors[candidate.role as usize] };
        add(Signal::Prior, sum * (factor - 1.0));
        if candidate.repo.is_some() && candidate.repo == options.current_repo.as_ref() {
            add(Signal::CurrentRepo, sum * factor * 0.1);
        }
        for boost in &options.boosts {
            let applies = match &boost.target {
                Target::Repo(repo) => candidate.repo == Some(repo),
                Target::File(repo, path) => {
                    candidate.repo == Some(repo) && candidate.path == path.as_str()
                }
                Target::Note(id) => candidate.kind == Kind::Knowledge && candidate.path == id,
            };
            add(boost.signal, if applies { sum * factor * 0.3 * boost.strength } else { 0.0 });
        }
        signals.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
        let here =
            |lines: &[u32]| lines.iter().copied().find(|&line| candidate.chunk_at(line) == chunk);
        let found = || {
            question.terms.iter().zip(&candidate.terms).filter(|(sought, _)| sought.term.is_topical)
        };
        let matched = found().filter(|(_, found)| here(&found.in_text).is_some()).count();
        let clears_bar = matched >= found().count().clamp(1, 3)
            || found()
                .any(|(sought, found)| sought.term.is_identifier && !found.declared.is_empty())
            || candidate.kind == Kind::Knowledge && (matched >= 2 || meaning.1 >= 0.3);
        let best = candidate
            .terms
            .iter()
            .find_map(|found| here(&found.in_text))
            .unwrap_or(candidate.spans[chunk].first_line);
        let focus = Focus { first: best, best, last: best + 4 };
        let score = signals.iter().map(|signal| signal.amount).sum();
        ranked.push(Ranked { candidate: place, chunk, focus, score, signals, clears_bar });
    }
    let name =
        |ranked: &Ranked| (candidates[ranked.candidate].repo, candidates[ranked.candidate].path);
    ranked.sort_by(|a, b| b.score.total_cmp(&a.score).then_with(|| name(a).cmp(&name(b))));
    ranked.truncate(options.limit);
    ranked
}

fn measure(question: &Question, candidate: &Candidate) -> (usize, [(Signal, f32, f32); 5]) {
    let mut chunks = vec![0.0; candidate.spans.len()];
    let (mut file, mut path, mut names, mut declared) = (0.0, 0.0, 0.0, 0.0);
    for (sought, found) in question.terms.iter().zip(&candidate.terms) {
        for lines in found.in_text.chunk_by(|a, b| candidate.chunk_at(*a) == candidate.chunk_at(*b))
        {
            let chunk = candidate.chunk_at(lines[0]);
            let length = f32::from(candidate.spans[chunk].bytes) / question.chunk_bytes;
            chunks[chunk] +=
                sought.weight * bm25::saturation(lines.len() as f32, length, bm25::CHUNK);
        }
        let length = candidate.length as f32 / question.file_bytes;
        file += sought.weight * bm25::saturation(found.in_text.len() as f32, length, bm25::FILE);
        path += sought.weight * f32::from(found.in_path);
        names += sought.weight * f32::from(!found.in_names.is_empty());
        declared += sought.weight * f32::from(!found.declared.is_empty());
    }
    let (chunk, best) =
        chunks.into_iter().enumerate().rev().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let values = [
        (Signal::Chunk, 1.0, best),
        (Signal::File, 1.0, file),
        (Signal::Path, 0.5, path),
        (Signal::Declarations, 0.3, names),
        (Signal::Identifier, 0.2, declared),
    ];
    (chunk, values)
}
