//! Chooses a file's best chunks, and the best line of each.

use std::collections::BTreeMap;

use super::{Candidate, WeightedQuery, signals};

/// Another chunk of the same file is returned if it has this share of the best chunk's score.
const RUNNER_UP: f32 = 0.7;

/// Both count from 0.
#[derive(Clone, Copy)]
pub(crate) struct Focus {
    pub(crate) chunk: usize,
    pub(crate) line: u32,
}

/// At least one, the best first.
pub(super) fn best(query: &WeightedQuery, candidate: &Candidate, max_count: usize) -> Vec<Focus> {
    if let Some((Some(number), _)) = candidate.named {
        let line = number.saturating_sub(1);
        return vec![Focus { chunk: candidate.chunk_at(line), line }];
    }
    let mut scores = signals::chunks(query, candidate);
    // Where a name is declared says more than where it is used.
    for (weighted, found) in query.found_in(candidate) {
        for lines in [&found.in_names, &found.declared] {
            candidate.by_chunk(lines).for_each(|(chunk, _)| scores[chunk] += weighted.weight);
        }
    }
    let mut chunks: Vec<_> = (0..scores.len()).filter(|&chunk| scores[chunk] > 0.0).collect();
    chunks.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    let floor = chunks.first().map_or(0.0, |&best| scores[best] * RUNNER_UP);
    chunks.retain(|&chunk| scores[chunk] >= floor);
    if chunks.is_empty() {
        chunks.push(candidate.near.map_or(0, |(summary, _)| summary.min(scores.len() - 1)));
    }
    let focus = |chunk| Focus { chunk, line: best_line(query, candidate, chunk) };
    chunks.into_iter().take(max_count).map(focus).collect()
}

fn best_line(query: &WeightedQuery, candidate: &Candidate, chunk: usize) -> u32 {
    let mut scores = BTreeMap::<u32, f32>::new();
    for (weighted, found) in query.found_in(candidate) {
        for lines in [&found.in_text, &found.in_names, &found.declared] {
            let lines = lines.chunk_by(u32::eq).map(|repeats| repeats[0]);
            for line in lines.filter(|&line| candidate.chunk_at(line) == chunk) {
                *scores.entry(line).or_default() += weighted.weight;
            }
        }
    }
    // Reversed, so that the first of equal lines wins.
    let best = scores.into_iter().rev().max_by(|a, b| a.1.total_cmp(&b.1));
    best.map_or(candidate.spans[chunk].first_line, |(line, _)| line)
}
