//! Keeps a compiled, bundled or duplicated file, or a header, from outranking its source.

use super::{Candidate, Score, Signal, WeightedQuery};
use crate::entry::sketch::containment;
use crate::{Kind, Role};

/// Only this many of the best files, not counting compiled copies, have their lines compared.
const MAX_COMPARED: usize = 20;
/// A source that scores less than this share of its copy or header is not what matched.
const MIN_SHARE_OF_SCORE: f32 = 0.5;
/// The share of lines that makes a copy, if something else suggests one, or else if nothing does.
const LIKELY_COPY: f32 = 0.6;
const CERTAIN_COPY: f32 = 0.95;
/// A file that contains another and is this many times its size is a bundle.
const BUNDLE_RATIO: u32 = 2;

/// The endings of sources, and of what is compiled from them.
const COMPILED: [(&str, &str); 4] = [
    ("ts tsx mts cts", "js jsx mjs cjs d.ts d.mts d.cts"),
    ("jsx coffee", "js mjs cjs"),
    ("scss sass less", "css"),
    ("pyx", "c cpp"),
];
/// The endings of sources, and of the files that only declare what they implement.
const HEADERS: [(&str, &str); 4] = [
    ("c cc cpp cxx m mm", "h hh hpp hxx"),
    ("js jsx mjs cjs", "d.ts d.mts d.cts"),
    ("py", "pyi"),
    ("ml", "mli"),
];
/// A source and what is derived from it have the same path, apart from folders with these names.
const LAYOUT_FOLDERS: &str = "build cjs commonjs css dist es esm esnext inc include js less lib mjs \
                              out sass scss source src ts types typings umd";

/// A candidate's position, its score, and the positions of its copies.
pub(super) type File = (usize, Score, Vec<usize>);

/// Moves each copy among `files`, which are best first, into the list of its source. The caller
/// must sort them again.
pub(super) fn fold(query: &WeightedQuery, candidates: &[Candidate], files: &mut Vec<File>) {
    let names: Vec<_> = files.iter().map(|it| Name::of(candidates[it.0].path)).collect();
    let mut is_folded = vec![false; files.len()];
    for (at, other) in pairs_to_compare(&names) {
        let (file, source) = (&candidates[files[at].0], &candidates[files[other].0]);
        let score = files[at].1.total;
        let may_be_source = at != other
            && !(is_folded[at] || is_folded[other])
            && (file.repo, file.kind) == (source.repo, source.kind)
            && file.kind != Kind::Knowledge
            && (file.named.is_none() || source.named.is_some())
            && (source.role == Role::Main || source.role == file.role)
            && files[other].1.total >= score * MIN_SHARE_OF_SCORE;
        if !may_be_source || names[other].is_derived_from(&names[at], &COMPILED) {
            continue;
        }
        if names[at].is_derived_from(&names[other], &COMPILED) || is_duplicate(file, source) {
            files[other].1.raise_to(Signal::Source, score);
        } else if !is_bundle(file, source) {
            if names[at].is_derived_from(&names[other], &HEADERS)
                && !declares_more(query, file, source)
            {
                files[other].1.raise_to(Signal::Source, score.next_up().next_up());
            }
            continue;
        }
        is_folded[at] = true;
        let (position, copies) = (files[at].0, std::mem::take(&mut files[at].2));
        files[other].2.extend([position].into_iter().chain(copies));
    }
    let mut is_folded = is_folded.into_iter();
    files.retain(|_| is_folded.next() == Some(false));
}

/// Every pair with one name, however low they rank, and then every pair among the best.
fn pairs_to_compare(names: &[Name]) -> Vec<(usize, usize)> {
    let mut by_name: Vec<_> = (0..names.len()).collect();
    by_name.sort_by_key(|&at| &names[at].parts);
    let mut pairs = Vec::new();
    let mut add_pairs = |files: &[usize]| {
        pairs.extend(files.iter().flat_map(|&at| files.iter().map(move |&other| (at, other))));
    };
    let mut best = Vec::new();
    for namesakes in by_name.chunk_by(|&a, &b| names[a].parts == names[b].parts) {
        add_pairs(namesakes);
        let is_compiled = |at: usize| {
            namesakes.iter().any(|&it| names[at].is_derived_from(&names[it], &COMPILED))
        };
        best.extend(namesakes.iter().filter(|&&at| !is_compiled(at)));
    }
    best.sort_unstable();
    best.truncate(MAX_COMPARED);
    add_pairs(&best);
    pairs
}

pub(super) fn is_header(path: &str) -> bool {
    let ending = Name::ending_of(path);
    HEADERS.iter().any(|(_, headers)| is_listed(ending, headers))
}

fn is_bundle(file: &Candidate, part: &Candidate) -> bool {
    file.length / BUNDLE_RATIO > part.length
        && containment(&part.sketch, &file.sketch) >= LIKELY_COPY
}

/// Of two equal files, the one in production code or with the shorter path is the source.
fn is_duplicate(file: &Candidate, source: &Candidate) -> bool {
    let is_suspect =
        file.role != source.role || Name::ending_of(file.path) != Name::ending_of(source.path);
    let required = if is_suspect { LIKELY_COPY } else { CERTAIN_COPY };
    let order = |it: &Candidate| (it.role != Role::Main, !it.path.contains("src/"), it.path.len());
    (order(source), source.path) < (order(file), file.path)
        && containment(&source.sketch, &file.sketch) >= required
        && containment(&file.sketch, &source.sketch) >= required
}

/// Whether the query names something, such as a type or a macro, that only the header declares.
fn declares_more(query: &WeightedQuery, header: &Candidate, source: &Candidate) -> bool {
    query.found_in(header).zip(&source.terms).any(|((weighted, in_header), in_source)| {
        weighted.term.is_identifier
            && !in_header.declared.is_empty()
            && in_source.declared.is_empty()
    })
}

struct Name<'a> {
    /// The folders and the file's stem, without the layout's folders.
    parts: Vec<&'a str>,
    ending: &'a str,
}

impl<'a> Name<'a> {
    fn of(path: &'a str) -> Self {
        let ending = Self::ending_of(path);
        let stem = path[..path.len() - ending.len()].trim_end_matches('.');
        let (folders, name) = stem.rsplit_once('/').unwrap_or(("", stem));
        let folders = folders.split('/').filter(|it| !it.is_empty() && !is_layout_folder(it));
        Self { parts: folders.chain([name]).collect(), ending }
    }

    /// `d.ts` counts as one ending.
    fn ending_of(path: &str) -> &str {
        let (stem, ending) = path.rsplit_once('.').unwrap_or((path, ""));
        if stem.ends_with(".d") { &path[stem.len() - 1..] } else { ending }
    }

    fn is_derived_from(&self, source: &Self, rules: &[(&str, &str)]) -> bool {
        self.parts == source.parts
            && rules
                .iter()
                .any(|(from, to)| is_listed(source.ending, from) && is_listed(self.ending, to))
    }
}

/// Also with a version or a variant after it, as in `es2015` and `dist-node`.
fn is_layout_folder(name: &str) -> bool {
    let is_version = |letter: char| letter.is_ascii_digit();
    name.starts_with("dist-") || is_listed(name.trim_end_matches(is_version), LAYOUT_FOLDERS)
}

fn is_listed(name: &str, list: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}
