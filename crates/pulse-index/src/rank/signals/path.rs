//! Signals from a file's path, or from a record's title and tags.

use crate::Kind;
use crate::rank::{Candidate, WeightedQuery};
use crate::words::{as_one_term, parts, terms, words};

/// For these file names, the folder's name is matched instead.
const ENTRY_POINTS: [&str; 5] = ["__init__", "index", "lib", "main", "mod"];
/// Shorter fragments occur inside names by chance.
const MIN_FRAGMENT_BYTES: usize = 3;

pub(super) fn path(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let found = query.found_in(candidate).filter(|(_, found)| found.in_path);
    found.map(|(weighted, _)| weighted.weight_in_path).sum()
}

/// The path contains the "parser" of a prompt such as "parser: allow tabs".
pub(super) fn area(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    query.weight_where(candidate, |weighted, found| weighted.term.is_area && found.in_path)
}

/// The terms that the file's own folder has, and its name lacks.
pub(super) fn folder(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let has_terms = candidate.terms.iter().any(|found| found.in_path);
    let Some(folder) = candidate.path.rsplit('/').nth(1).filter(|_| has_terms) else { return 0.0 };
    let [folder, name] =
        [folder, own_name(candidate.path)].map(|text| terms(text).collect::<Vec<_>>());
    query.weight_where(candidate, |weighted, _| {
        folder.contains(&weighted.term.text) && !name.contains(&weighted.term.text)
    })
}

/// The prompt names the file as an import would: `shop.cart` is `shop/cart.py`.
pub(super) fn module(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    let names = &query.parsed.qualified_names;
    let mut path = module_path(candidate.path).filter(|_| !names.is_empty()).map(as_one_term);
    let (Some(Some(module)), Some(Some(parent))) = (path.next(), path.next()) else { return 0.0 };
    f32::from(names.contains(&[parent, module]))
}

/// How much of the file's name the query's terms cover. It compares letters, not words, since names
/// such as `connpool` are joined and abbreviated.
pub(super) fn file_name(query: &WeightedQuery, candidate: &Candidate) -> f32 {
    if candidate.kind == Kind::Knowledge {
        return 0.0;
    }
    let pieces = words(own_name(candidate.path)).flat_map(|word| parts(word.text));
    let pieces: Vec<_> = pieces.map(str::to_lowercase).collect();
    let name = pieces.concat();
    let mut letters = vec![0.0_f32; name.len()];
    for (weighted, found) in query.found_in(candidate) {
        let term = weighted.term;
        // Every fragment starts with these two bytes, and searching for a string is slow to set up.
        if !name.as_bytes().windows(2).any(|pair| term.text.as_bytes().starts_with(pair)) {
            continue;
        }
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

pub(super) fn own_name(path: &str) -> &str {
    module_path(path).next().unwrap_or_default()
}

/// The file's name without its ending, unless it is an entry point, and then its folders, inner
/// first.
fn module_path(path: &str) -> impl Iterator<Item = &str> {
    let mut names = path.rsplit('/');
    let name = names.next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let is_entry_point = path.contains('/') && ENTRY_POINTS.contains(&stem);
    (!is_entry_point).then_some(stem).into_iter().chain(names)
}
