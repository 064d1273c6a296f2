//! Ranking: orders the candidates, and decides which pass the relevance threshold.

pub(crate) mod bm25;
mod copies;
mod features;
mod focus;
mod prior;
mod score;
mod signals;
mod threshold;

pub(crate) use self::features::{
    Candidate, DocFrequencies, Occurrences, WeightedQuery, WeightedTerm, query_weight,
};
use self::focus::Focus;
pub(crate) use self::prior::role_factors;
use self::score::Score;
pub use self::score::Signal;
use self::threshold::Threshold;
use crate::{Kind, SearchOptions};

/// Reserve one result in this many for a relevant knowledge record.
const RESULTS_PER_RESERVED_NOTE: usize = 3;
/// The best record that is close in meaning ranks no lower than this, counted from 0.
const PARAPHRASE_RANK: usize = 1;
const MAX_PASSAGES_PER_FILE: usize = 3;
/// Each further passage of a file scores this share of the one before.
const SAME_FILE: f32 = 0.6;

#[derive(Clone)]
pub(crate) struct Ranked {
    pub(crate) candidate: usize,
    pub(crate) focus: Focus,
    pub(crate) score: Score,
    pub(crate) is_relevant: bool,
    pub(crate) evidence: i32,
    /// The candidates that are copies of this one.
    pub(crate) copies: Vec<usize>,
}

/// The best first, and equal scores by repository and path.
pub(crate) fn rank(
    query: &WeightedQuery,
    candidates: &[Candidate],
    options: &SearchOptions,
) -> Vec<Ranked> {
    let is_note = |position: usize| candidates[position].kind == Kind::Knowledge;
    let name = |position: usize| (candidates[position].repo, candidates[position].path);
    let scores = score::score_all(query, candidates, options);
    let scores = scores.into_iter().enumerate().filter(|(_, score)| score.total > 0.0);
    let mut files: Vec<_> = scores.map(|(position, score)| (position, score, Vec::new())).collect();
    let best_first = |a: &copies::File, b: &copies::File| {
        b.1.total.total_cmp(&a.1.total).then_with(|| name(a.0).cmp(&name(b.0)))
    };
    files.sort_by(best_first);
    copies::fold(query, candidates, &mut files);
    files.sort_by(best_first);

    let passages = if options.one_per_file { 1 } else { MAX_PASSAGES_PER_FILE };
    let (mut ranked, mut threshold) = (Vec::new(), Threshold::new(query, candidates));
    for (rank, (position, mut score, mut copies)) in files.into_iter().enumerate() {
        if rank >= options.limit && !is_note(position) {
            continue;
        }
        let candidate = &candidates[position];
        let evidence = threshold.spare_points(candidate);
        let is_relevant = threshold.is_passed_by(candidate, evidence, score.total);
        for focus in focus::best(query, candidate, passages) {
            let copies = std::mem::take(&mut copies);
            ranked.push(Ranked {
                candidate: position,
                focus,
                score: score.clone(),
                is_relevant,
                evidence,
                copies,
            });
            score.scale(Signal::SameFile, SAME_FILE);
        }
    }
    ranked.sort_by(|a, b| b.score.total.total_cmp(&a.score.total));
    // A paraphrase shares no word with the query, so every weak match of words outscores it.
    let is_paraphrase = |it: &Ranked| {
        it.is_relevant && is_note(it.candidate) && candidates[it.candidate].near.is_some()
    };
    if let Some(at) = ranked.iter().position(is_paraphrase).filter(|&at| at > PARAPHRASE_RANK) {
        let total = ranked[PARAPHRASE_RANK].score.total;
        ranked[at].score.raise_to(Signal::Meaning, total);
        ranked[PARAPHRASE_RANK..=at].rotate_right(1);
    }
    truncate_reserving_notes(ranked, options.limit, |it| it.is_relevant && is_note(it.candidate))
}

fn truncate_reserving_notes(
    mut ranked: Vec<Ranked>,
    limit: usize,
    is_relevant_note: impl Fn(&Ranked) -> bool,
) -> Vec<Ranked> {
    let mut reserved = ranked
        .iter()
        .filter(|it| is_relevant_note(it))
        .count()
        .min(limit / RESULTS_PER_RESERVED_NOTE);
    let mut open = limit - reserved;
    ranked.retain(|it| {
        let room = if reserved > 0 && is_relevant_note(it) { &mut reserved } else { &mut open };
        let has_room = *room > 0;
        *room -= usize::from(has_room);
        has_room
    });
    ranked
}
