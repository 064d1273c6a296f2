//! The lexical signals. Each is a pure function of the query and one candidate.

use super::{Candidate, Occurrences, Signal, WeightedQuery, WeightedTerm, bm25};
use crate::Kind;
use crate::words::{parts, words};

type Measure = fn(&WeightedQuery, &Candidate) -> f32;

/// Each is divided by its highest value among the candidates, and then weighted. `docs/guides/search.md`
/// says how the weights were chosen.
pub(super) const LEXICAL: [(Signal, f32, Measure); 10] = [
    (Signal::Chunk, 1.0, best_chunk),
    (Signal::File, 0.7, whole_file),
    (Signal::FirstLine, 0.2, first_line),
    (Signal::Declarations, 0.6, declarations),
    (Signal::Identifier, 1.0, identifiers),
    (Signal::Phrase, 0.45, phrases),
    (Signal::Path, 0.45, path),
    (Signal::FileName, 0.35, file_name),
    (Signal::Area, 0.5, area),
    (Signal::History, 0.5, |_, candidate| candidate.votes),
];

/// For these file names, the folder's name is matched instead.
const ENTRY_POINTS: [&str; 5] = ["__init__", "index", "lib", "main", "mod"];
/// Shorter fragments occur inside names by chance.
const MIN_FRAGMENT_BYTES: usize = 3;

/// BM25 of each of the candidate's chunks.
pub(super) fn chunks(query: &WeightedQuery, candidate: &Candidate) -> Vec<f32> {
    let mut scores = vec![0.0; candidate.spans.len()];
    for (weighted, found) in query.found_in(candidate) {
        for (chunk, count) in candidate.by_chunk(&found.in_text) {
            let length = f32::from(candidate.spans[chunk].bytes) / query.chunk_bytes;
            scores[chunk] += weighted.weight * bm25::saturation(count as f32, length, bm25::CHUNK);
        }
    }
    scores
}

fn best_chunk(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    chunks(query, candidate).into_iter().fold(0.0, f32::max)
}

fn whole_file(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    file_bm25(query, candidate, |_| true)
}

fn first_line(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    file_bm25(query, candidate, |weighted| weighted.term.in_headline)
}

fn file_bm25(
    query: &WeightedQuery,
    candidate: &Candidate,
    counts: fn(&WeightedTerm) -> bool,
) -> f32 {
    let length = query.length_of(candidate);
    let found = query.found_in(candidate).filter(|(weighted, _)| counts(weighted));
    let score_of =
        |found: &Occurrences| bm25::saturation(found.in_text.len() as f32, length, bm25::FILE);
    found.map(|(weighted, found)| weighted.weight * score_of(found)).sum()
}

/// BM25 of the declared names and headings alone.
fn declarations(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let length = query.length_of(candidate);
    let score_of = |(weighted, found): (&WeightedTerm, &Occurrences)| {
        let idf = bm25::idf(weighted.doc_freqs.names, query.files);
        let count = found.in_names.len() as f32;
        weighted.query_weight * idf * bm25::saturation(count, length, bm25::NAMES)
    };
    query.found_in(candidate).map(score_of).sum()
}

/// Exact matches of the prompt's identifiers. Declarations and rare identifiers count most.
fn identifiers(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let share = |lines: &[u32], doc_freq: u32| match lines {
        [] => 0.0,
        _ => (doc_freq.max(1) as f32).sqrt().recip(),
    };
    let score_of = |(weighted, found): (&WeightedTerm, &Occurrences)| {
        let declares = share(&found.declared, weighted.doc_freqs.declared);
        weighted.weight * (declares + share(&found.in_text, weighted.doc_freqs.text) / 2.0)
    };
    let found = query.found_in(candidate);
    found.filter(|(weighted, _)| weighted.term.is_identifier).map(score_of).sum()
}

/// Terms that are adjacent in the prompt occur on one line, as when it quotes a message.
fn phrases(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let score_of = |&[one, next]: &[usize; 2]| {
        let [ones, nexts] = [one, next].map(|position| &candidate.terms[position].in_text);
        let lines = ones.chunk_by(u32::eq).map(|repeats| repeats[0]);
        let shared = lines.filter(|line| nexts.binary_search(line).is_ok()).count() as f32;
        query.terms[one].weight.min(query.terms[next].weight) * shared / (shared + 1.0)
    };
    query.bigrams.iter().map(score_of).sum()
}

fn path(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let found = query.found_in(candidate).filter(|(_, found)| found.in_path);
    found.map(|(weighted, _)| weighted.weight).sum()
}

/// The path contains the "parser" of a prompt such as "parser: allow tabs".
fn area(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let found = query.found_in(candidate);
    let found = found.filter(|(weighted, found)| weighted.term.is_area && found.in_path);
    found.map(|(weighted, _)| weighted.weight).sum()
}

/// How much of the file's name the query's terms cover. It compares letters, not words, since names
/// such as `connpool` are joined and abbreviated.
fn file_name(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    if candidate.kind == Kind::Knowledge {
        return 0.0;
    }
    let pieces = words(own_name(candidate.path)).flat_map(|word| parts(word.text));
    let pieces: Vec<_> = pieces.map(str::to_lowercase).collect();
    let name = pieces.concat();
    let mut letters = vec![0.0_f32; name.len()];
    for (weighted, found) in query.found_in(candidate) {
        let term = weighted.term;
        let is_long = |text: &&str| text.len() >= MIN_FRAGMENT_BYTES || found.in_path;
        // The stem of "query" is "queri".
        let stems = [Some(term.text.as_str()), term.text.strip_suffix('i')].into_iter().flatten();
        let is_plain = !(term.is_joined || term.is_identifier);
        let cut_short = pieces.iter().filter(|piece| is_plain && term.text.starts_with(*piece));
        let mut fragments = stems.chain(cut_short.map(String::as_str)).filter(is_long);
        if let Some((at, fragment)) = fragments.find_map(|it| Some((name.find(it)?, it))) {
            let spelled = &mut letters[at..at + fragment.len()];
            spelled.iter_mut().for_each(|letter| *letter = letter.max(weighted.weight));
        }
    }
    let spelled = letters.iter().filter(|&&letter| letter > 0.0).count() as f32;
    letters.iter().sum::<f32>() * spelled / (name.len().max(1) as f32).powi(2)
}

fn own_name(path: &str) -> &str {
    let mut names = path.rsplit('/');
    let name = names.next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    names.next().filter(|_| ENTRY_POINTS.contains(&stem)).unwrap_or(stem)
}
