//! The second pass: everything that ranking may know about each file of the shortlist.

use pulse_base::Result;

use super::shortlist::Shortlist;
use crate::index::Seen;
use crate::rank::{Candidate, Occurrences};
use crate::walk::Patterns;
use crate::{Kind, SearchOptions};

/// In the order of the shortlist's files.
pub(super) fn gather<'a>(
    shortlist: &Shortlist<'a>,
    options: &SearchOptions,
) -> Result<Vec<Candidate<'a>>> {
    // A pattern at fault was refused when the setting was written.
    let deprioritised = Patterns::new(options.deprioritise.iter().map(String::as_str), |_, _| {});
    let candidate = |seen: &Seen<'a>| Candidate {
        repo: seen.repo(),
        path: seen.path(),
        kind: seen.kind,
        role: seen.row.role(),
        is_deprioritised: seen.kind != Kind::Knowledge && deprioritised.cover(seen.path()),
        length: seen.row.length,
        spans: seen.spans(),
        terms: vec![Occurrences::default(); shortlist.question.terms.len()],
        named: None,
        near: shortlist
            .near
            .iter()
            .find(|(doc, ..)| *doc == seen.doc)
            .map(|&(_, place, cosine)| (place, cosine)),
    };
    let mut candidates: Vec<_> = shortlist.files.iter().map(candidate).collect();

    let docs: Vec<_> = shortlist.files.iter().map(|seen| seen.doc).collect();
    let notes: [fn(&mut Occurrences, Vec<u32>); 4] = [
        |found, lines| found.in_text = lines,
        |found, _| found.in_path = true,
        |found, lines| found.in_names = lines,
        |found, lines| found.declared = lines,
    ];
    for ((dictionary, all_postings), note) in shortlist.fields.iter().zip(notes) {
        for (term, postings) in all_postings.iter().enumerate() {
            dictionary.locate(postings, &docs, |place, lines| {
                note(&mut candidates[place].terms[term], lines)
            })?;
        }
    }

    for named in &shortlist.named {
        for place in named.docs.iter().filter_map(|doc| docs.binary_search(doc).ok()) {
            candidates[place].named = Some((named.line, 1.0 / named.docs.len() as f32));
        }
    }
    Ok(candidates)
}
