//! The second pass: collects the ranking features of each shortlisted file.

use pulse_base::Result;

use super::shortlist::Shortlist;
use crate::ids::FileKey;
use crate::index::VisibleDoc;
use crate::rank::{Candidate, Occurrences};
use crate::walk::Patterns;
use crate::{Kind, SearchOptions};

/// One candidate for each of the shortlist's files, in the same order.
pub(super) fn collect<'a>(
    shortlist: &Shortlist<'a, '_>,
    options: &SearchOptions,
) -> Result<Vec<Candidate<'a>>> {
    // Invalid patterns were already rejected when the setting was saved.
    let deprioritised = Patterns::new(options.deprioritise.iter().map(String::as_str), |_, _| {});
    let key =
        |file: &VisibleDoc| FileKey::of(file.repo().map_or("", |it| it.as_str()), file.path());
    let candidate = |visible: &VisibleDoc<'a>| Candidate {
        repo: visible.repo(),
        path: visible.path(),
        kind: visible.kind,
        role: visible.row.role(),
        is_deprioritised: visible.kind != Kind::Knowledge && deprioritised.ignores(visible.path()),
        repo_language: visible.repo_language(),
        length: visible.row.length,
        spans: visible.spans(),
        terms: vec![Occurrences::default(); shortlist.weighted_query.terms.len()],
        sketch: visible.sketch(),
        votes: shortlist.votes.get(&key(visible)).copied().unwrap_or_default(),
        chunk_scores: Vec::new(),
        named: None,
        near: shortlist.near.iter().find(|it| it.0 == visible.doc).map(|it| (it.1, it.2)),
    };
    let mut candidates: Vec<_> = shortlist.files.iter().map(candidate).collect();

    let docs: Vec<_> = shortlist.files.iter().map(|visible| visible.doc).collect();
    let setters: [fn(&mut Occurrences, Vec<u32>); 4] = [
        |found, lines| found.in_text = lines,
        |found, _| found.in_path = true,
        |found, lines| found.in_names = lines,
        |found, lines| found.declared = lines,
    ];
    for ((dictionary, all_postings), set) in shortlist.fields.iter().zip(setters) {
        for (term, postings) in all_postings.iter().enumerate() {
            dictionary.locate(postings, &docs, |position, lines| {
                set(&mut candidates[position].terms[term], lines)
            })?;
        }
    }

    for candidate in &mut candidates {
        candidate.chunk_scores = shortlist.weighted_query.score_chunks(candidate);
    }
    for named in &shortlist.named {
        for position in named.docs.iter().filter_map(|doc| docs.binary_search(doc).ok()) {
            candidates[position].named = Some((named.line, 1.0 / named.docs.len() as f32));
        }
    }
    Ok(candidates)
}
