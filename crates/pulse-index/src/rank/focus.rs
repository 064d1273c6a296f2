//! Chooses a file's best chunks, and the best line of each.

use super::features::best_line;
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
    let mut scores = candidate.chunk_scores.clone();
    // Where a name is declared says more than where it is used.
    for (weighted, found) in query.found_in(candidate) {
        for lines in [&found.in_names, &found.declared] {
            candidate.by_chunk(lines).for_each(|(chunk, _)| scores[chunk] += weighted.weight);
        }
    }
    let floor = scores.iter().fold(f32::MIN_POSITIVE, |floor, score| floor.max(score * RUNNER_UP));
    let mut chunks: Vec<_> = (0..scores.len()).filter(|&chunk| scores[chunk] >= floor).collect();
    chunks.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    if chunks.is_empty() {
        chunks.push(candidate.near.map_or(0, |(summary, _)| summary.min(scores.len() - 1)));
    }
    let quoted = signals::quoted_line(query, candidate);
    let quoted = quoted.map(|(line, _)| Focus { chunk: candidate.chunk_at(line), line });
    chunks.retain(|&chunk| quoted.is_none_or(|it| it.chunk != chunk));
    let focus = |chunk| Focus { chunk, line: best_line_of(query, candidate, chunk) };
    quoted.into_iter().chain(chunks.into_iter().map(focus)).take(max_count).collect()
}

fn best_line_of(query: &WeightedQuery, candidate: &Candidate, chunk: usize) -> u32 {
    let start = chunk.checked_sub(1).map_or(0, |previous| candidate.end_of(previous));
    let bounds = [start, candidate.end_of(chunk)];
    let terms = query.found_in(candidate).flat_map(|(weighted, found)| {
        [&found.in_text, &found.in_names, &found.declared].map(|lines| {
            let [start, end] = bounds.map(|bound| lines.partition_point(|&line| line < bound));
            (weighted.weight, &lines[start..end])
        })
    });
    best_line(terms).map_or(candidate.spans[chunk].first_line, |(line, _)| line)
}
