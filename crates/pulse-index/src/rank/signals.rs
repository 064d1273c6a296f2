//! The signals that come from words. Each is a pure function of the question and one candidate.

use super::{Candidate, Occurrences, Question, Signal, Sought, bm25};
use crate::Kind;
use crate::words::{parts, words};

type Measure = fn(&Question, &Candidate) -> f32;

/// Each is divided by its highest value among the candidates, and then weighted. `docs/guides/search.md`
/// says how the weights were chosen.
pub(super) const OF_WORDS: [(Signal, f32, Measure); 9] = [
    (Signal::Chunk, 1.0, best_chunk),
    (Signal::File, 0.7, whole_file),
    (Signal::FirstLine, 0.2, first_line),
    (Signal::Declarations, 0.6, declarations),
    (Signal::Identifier, 1.0, identifiers),
    (Signal::Phrase, 0.45, phrases),
    (Signal::Path, 0.45, path),
    (Signal::FileName, 0.35, file_name),
    (Signal::Area, 0.5, area),
];

/// Such a file goes by the name of its folder.
const ENTRY_POINTS: [&str; 5] = ["__init__", "index", "lib", "main", "mod"];
/// Fewer letters turn up inside a name by chance.
const SHORTEST_FRAGMENT: usize = 3;

/// BM25 of each of the candidate's chunks.
pub(super) fn chunks(question: &Question, candidate: &Candidate) -> Vec<f32> {
    let mut scores = vec![0.0; candidate.spans.len()];
    for (sought, found) in question.found_in(candidate) {
        for (chunk, count) in candidate.by_chunk(&found.in_text) {
            let length = f32::from(candidate.spans[chunk].bytes) / question.chunk_bytes;
            scores[chunk] += sought.weight * bm25::saturation(count as f32, length, bm25::CHUNK);
        }
    }
    scores
}

fn best_chunk(question: &Question, candidate: &Candidate) -> f32 {
    chunks(question, candidate).into_iter().fold(0.0, f32::max)
}

fn whole_file(question: &Question, candidate: &Candidate) -> f32 {
    file_bm25(question, candidate, |_| true)
}

fn first_line(question: &Question, candidate: &Candidate) -> f32 {
    file_bm25(question, candidate, |sought| sought.term.in_headline)
}

fn file_bm25(question: &Question, candidate: &Candidate, counts: fn(&Sought) -> bool) -> f32 {
    let length = question.length_of(candidate);
    let found = question.found_in(candidate).filter(|(sought, _)| counts(sought));
    let worth =
        |found: &Occurrences| bm25::saturation(found.in_text.len() as f32, length, bm25::FILE);
    found.map(|(sought, found)| sought.weight * worth(found)).sum()
}

/// BM25 of the declared names and headings alone.
fn declarations(question: &Question, candidate: &Candidate) -> f32 {
    let length = question.length_of(candidate);
    let worth = |(sought, found): (&Sought, &Occurrences)| {
        let rarity = bm25::rarity(sought.holders.names, question.files);
        sought.stress * rarity * bm25::saturation(found.in_names.len() as f32, length, bm25::NAMES)
    };
    question.found_in(candidate).map(worth).sum()
}

/// It has exactly what the prompt names, best of all as a declaration, and few other files do.
fn identifiers(question: &Question, candidate: &Candidate) -> f32 {
    let share = |lines: &[u32], holders: u32| match lines {
        [] => 0.0,
        _ => (holders.max(1) as f32).sqrt().recip(),
    };
    let worth = |(sought, found): (&Sought, &Occurrences)| {
        let declares = share(&found.declared, sought.holders.declared);
        sought.weight * (declares + share(&found.in_text, sought.holders.text) / 2.0)
    };
    question.found_in(candidate).filter(|(sought, _)| sought.term.is_identifier).map(worth).sum()
}

/// Neighbours in the prompt share a line, as they do where a message is quoted.
fn phrases(question: &Question, candidate: &Candidate) -> f32 {
    let worth = |&[one, next]: &[usize; 2]| {
        let [ones, nexts] = [one, next].map(|place| &candidate.terms[place].in_text);
        let lines = ones.chunk_by(u32::eq).map(|repeats| repeats[0]);
        let shared = lines.filter(|line| nexts.binary_search(line).is_ok()).count() as f32;
        question.terms[one].weight.min(question.terms[next].weight) * shared / (shared + 1.0)
    };
    question.neighbours.iter().map(worth).sum()
}

fn path(question: &Question, candidate: &Candidate) -> f32 {
    let found = question.found_in(candidate).filter(|(_, found)| found.in_path);
    found.map(|(sought, _)| sought.weight).sum()
}

/// The path has what stands before the colon of "parser: allow tabs".
fn area(question: &Question, candidate: &Candidate) -> f32 {
    let found = question.found_in(candidate);
    let found = found.filter(|(sought, found)| sought.term.is_area && found.in_path);
    found.map(|(sought, _)| sought.weight).sum()
}

/// How much of the file's own name the prompt spells, letter by letter, since names such as
/// `connpool` are run together and cut short.
fn file_name(question: &Question, candidate: &Candidate) -> f32 {
    if candidate.kind == Kind::Knowledge {
        return 0.0;
    }
    let pieces = words(own_name(candidate.path)).flat_map(|word| parts(word.text));
    let pieces: Vec<_> = pieces.map(str::to_lowercase).collect();
    let name = pieces.concat();
    let mut letters = vec![0.0_f32; name.len()];
    for (sought, found) in question.found_in(candidate) {
        let term = sought.term;
        let is_long = |text: &&str| text.len() >= SHORTEST_FRAGMENT || found.in_path;
        // The stem of "query" is "queri".
        let stems = [Some(term.text.as_str()), term.text.strip_suffix('i')].into_iter().flatten();
        let is_plain = !(term.is_joined || term.is_identifier);
        let cut_short = pieces.iter().filter(|piece| is_plain && term.text.starts_with(*piece));
        let mut fragments = stems.chain(cut_short.map(String::as_str)).filter(is_long);
        if let Some((at, fragment)) = fragments.find_map(|it| Some((name.find(it)?, it))) {
            let spelled = &mut letters[at..at + fragment.len()];
            spelled.iter_mut().for_each(|letter| *letter = letter.max(sought.weight));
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
