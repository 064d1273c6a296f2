//! The first pass: selects the query's terms, and shortlists the best-scoring files.

use itertools::Itertools;
use pulse_base::Result;
use pulse_syntax::output::Frame;
use rustc_hash::FxHashMap;

use super::postings::{Dictionary, Postings};
use crate::ids::FileKey;
use crate::index::{Doc, Unfetched, View, VisibleDoc};
use crate::query::Term;
use crate::rank::{self, DocFrequencies, WeightedQuery, WeightedTerm, bm25};
use crate::storage::schema::{self, DECLARED, NAMES, PATH, TEXT};
use crate::{Kind, Query, Role, SearchOptions};

const MAX_TERMS: usize = 48;
const MAX_FILES: usize = 64;
/// Knowledge records are shortlisted separately, so that source files cannot crowd them out.
const MAX_NOTES: usize = 12;
/// How many files, besides knowledge records, are shortlisted for semantic similarity alone.
const MAX_SEMANTIC_FILES: usize = 16;
/// How many files are shortlisted for the votes of similar commits alone.
const MAX_VOTED_FILES: usize = 8;
/// A mention that matches more files than this, such as `index.js`, shortlists none of them.
const MAX_FILES_PER_MENTION: usize = 4;

pub(super) struct Shortlist<'a, 'q> {
    pub(super) weighted_query: WeightedQuery<'q>,
    /// Sorted by document number.
    pub(super) files: Vec<VisibleDoc<'a>>,
    /// For each field, the postings of each of the query's terms.
    pub(super) fields: [(Dictionary, Vec<Postings>); 4],
    /// A document, the index of one of its summaries, and that summary's cosine with the query.
    pub(super) near: Vec<(Doc, usize, f32)>,
    pub(super) named: Vec<MentionedFiles>,
    /// The votes of similar commits.
    pub(super) votes: FxHashMap<FileKey, f32>,
}

/// The files that one mention in the prompt may mean.
pub(super) struct MentionedFiles {
    pub(super) docs: Vec<Doc>,
    pub(super) line: Option<u32>,
}

/// For each field, the searched documents that have a term, and how often.
type Found = [Vec<(Doc, u32)>; 4];

/// The first pass's state for one document.
#[derive(Clone, Copy, Default)]
struct Accumulator {
    /// 0 for a document that is not searched.
    length: f32,
    score: f32,
    role: Role,
    is_note: bool,
}

pub(super) fn build<'a, 'q>(
    view: &View<'a>,
    query: &'q Query,
    options: &SearchOptions,
) -> Result<Shortlist<'a, 'q>> {
    let (mut accumulators, mut weighted_query) = collection_stats(view, query, options);
    let unfetched = &view.index.unfetched;
    let text = Dictionary::of(view.index, TEXT)?;
    let (terms, in_text): (Vec<_>, Vec<_>) =
        select_terms(&text, query, weighted_query.files, unfetched)?.into_iter().unzip();
    let [path, names, declared] = [PATH, NAMES, DECLARED].map(|field| -> Result<_> {
        let dictionary = Dictionary::of(view.index, field)?;
        let postings =
            terms.iter().map(|term| dictionary.look_up(&term.text)).collect::<Result<Vec<_>>>()?;
        Ok((dictionary, postings))
    });
    let fields = [(text, in_text), path?, names?, declared?];
    let priors = rank::role_factors(&query.intent);
    // Reused, since touching fresh memory costs a hook more than reading the postings.
    let mut found = Found::default();
    for (position, term) in terms.into_iter().enumerate() {
        for ((dictionary, postings), found) in fields.iter().zip(&mut found) {
            found.clear();
            dictionary.scan(&postings[position], |doc, count| {
                found.extend((accumulators[doc as usize].length > 0.0).then_some((doc, count)));
            })?;
        }
        let weighted = score_term(
            term,
            &found,
            &mut accumulators,
            &weighted_query,
            &priors,
            unfetched.doc_freqs(&term.text),
        );
        weighted_query.terms.push(weighted);
    }
    weighted_query.group_terms();

    let near = near(view, options, &accumulators)?;
    let mut docs =
        best(view, &priors, &accumulators, false, MAX_FILES.max(options.limit.saturating_mul(2)));
    docs.extend(best(view, &priors, &accumulators, true, MAX_NOTES.max(options.limit)));
    let terms: Vec<_> = weighted_query.terms.iter().map(|weighted| weighted.term).collect();
    let votes = view.index.history().and_then(|it| it.votes(&terms).ok()).unwrap_or_default();
    docs.extend(most_voted(view, &votes)?);
    let named = named(view, query)?;
    docs.extend(
        named.iter().filter(|it| it.docs.len() <= MAX_FILES_PER_MENTION).flat_map(|it| &it.docs),
    );
    docs.extend(
        boosted(view, options)?.into_iter().filter(|&doc| accumulators[doc as usize].score > 0.0),
    );
    for (is_note, max_count) in [(true, MAX_NOTES), (false, MAX_SEMANTIC_FILES)] {
        let near = near.iter().map(|&(doc, ..)| doc);
        docs.extend(
            near.filter(|&doc| accumulators[doc as usize].is_note == is_note).take(max_count),
        );
    }
    docs.retain(|&doc| accumulators[doc as usize].length > 0.0);
    docs.sort_unstable();
    docs.dedup();
    Ok(Shortlist {
        weighted_query,
        files: docs.into_iter().filter_map(|doc| view.at(doc)).collect(),
        fields,
        near,
        named,
        votes,
    })
}

/// Counts files and average lengths. Only visible documents count, so that scores equal those of a
/// fresh index of the same checkouts.
fn collection_stats<'a>(
    view: &View,
    query: &'a Query,
    options: &SearchOptions,
) -> (Vec<Accumulator>, WeightedQuery<'a>) {
    let mut accumulators = vec![Accumulator::default(); view.index.doc_count() as usize];
    let (mut files, mut bytes, mut chunks) = (0, 0, 0);
    view.all().filter(options.selector()).for_each(|visible| {
        let (length, role) = (visible.row.length as f32, visible.row.role());
        accumulators[visible.doc as usize] =
            Accumulator { length, score: 0.0, role, is_note: visible.kind == Kind::Knowledge };
        (files, bytes, chunks) = (
            files + 1,
            bytes + u64::from(visible.row.length),
            chunks + u64::from(visible.row.chunks),
        );
    });
    let chunk_bytes = bytes as f32 / chunks.max(1) as f32;
    let unfetched = &view.index.unfetched;
    let (files, bytes) = (files + unfetched.files, bytes + unfetched.bytes);
    let weighted_query = WeightedQuery {
        parsed: query,
        terms: Vec::new(),
        bigrams: Vec::new(),
        qualified_names: Vec::new(),
        quotations: Vec::new(),
        files,
        file_bytes: bytes as f32 / files.max(1) as f32,
        chunk_bytes,
    };
    (accumulators, weighted_query)
}

/// Keeps the terms with the highest product of query weight and IDF.
fn select_terms<'a>(
    text: &Dictionary,
    query: &'a Query,
    files: u32,
    unfetched: &Unfetched,
) -> Result<Vec<(&'a Term, Postings)>> {
    let looked_up = query.terms.iter().map(|term| Ok((term, text.look_up(&term.text)?)));
    let mut terms = looked_up.collect::<Result<Vec<_>>>()?;
    // A term missing from all text may still be in a path, and counts against the threshold.
    terms.retain(|(term, postings)| {
        postings.len() > 0 || term.in_headline && (term.is_identifier || !query.is_other_language)
    });
    let weight = |(term, postings): &(&Term, Postings)| {
        let [elsewhere, ..] = unfetched.doc_freqs(&term.text);
        rank::query_weight(term) * bm25::idf((postings.len() + elsewhere).max(1), files)
    };
    let is_unknown = |(_, postings): &(&Term, Postings)| postings.len() == 0;
    terms.sort_by(|a, b| is_unknown(b).cmp(&is_unknown(a)).then(weight(b).total_cmp(&weight(a))));
    terms.truncate(MAX_TERMS + terms.iter().filter(|term| is_unknown(term)).count());
    Ok(terms)
}

/// Adds one term's share to the score of each file that has it.
fn score_term<'a>(
    term: &'a Term,
    [text, path, names, declared]: &Found,
    accumulators: &mut [Accumulator],
    weighted_query: &WeightedQuery,
    priors: &[f32],
    unfetched: [u32; 4],
) -> WeightedTerm<'a> {
    let is_primary =
        |(doc, _): &&(Doc, u32)| priors[accumulators[*doc as usize].role as usize] >= 1.0;
    let primary = text.iter().filter(is_primary).count() as u32;
    let doc_freqs = DocFrequencies {
        text: text.len() as u32 + unfetched[0],
        // The roles of unfetched files are not known, so the same share of them is assumed.
        primary_text: primary
            + (u64::from(unfetched[0]) * u64::from(primary) / text.len().max(1) as u64) as u32,
        path: path.len() as u32 + unfetched[1],
        names: names.len() as u32 + unfetched[2],
        declared: declared.len() as u32 + unfetched[3],
    };
    let weighted = WeightedTerm::new(term, doc_freqs, weighted_query.files);
    for &(doc, count) in text {
        let accumulator = &mut accumulators[doc as usize];
        accumulator.score += weighted.weight
            * bm25::saturation(
                count as f32,
                accumulator.length / weighted_query.file_bytes,
                bm25::FILE,
            );
    }
    for (found, share) in [(path, 2.0), (names, 0.6), (declared, 0.6)] {
        for &(doc, _) in found {
            accumulators[doc as usize].score += weighted.weight * share;
        }
    }
    weighted
}

/// The `max_count` highest-scoring knowledge records if `notes` is set, or else files.
fn best(
    view: &View,
    priors: &[f32],
    accumulators: &[Accumulator],
    notes: bool,
    max_count: usize,
) -> Vec<Doc> {
    let matching = (0..).zip(accumulators).filter(|(_, it)| it.score > 0.0 && it.is_note == notes);
    // Document numbers are arbitrary, so ties are broken by repository and path.
    let name = |doc| view.at(doc).map(|visible| (visible.repo(), visible.path()));
    let best_first = |a: &(Doc, f32), b: &(Doc, f32)| {
        b.1.total_cmp(&a.1).then_with(|| name(a.0).cmp(&name(b.0)))
    };
    let scored = matching.map(|(doc, it)| (doc, it.score * priors[it.role as usize]));
    scored.k_smallest_relaxed_by(max_count, best_first).map(|(doc, _)| doc).collect()
}

fn named(view: &View, query: &Query) -> Result<Vec<MentionedFiles>> {
    let files_of = |mention: &Frame| {
        let mut files = view.with_term(schema::KEYS, &schema::name_key(&mention.path))?;
        let best =
            files.iter().map(|file| mention.shared_components(file.path())).max().unwrap_or(0);
        files.retain(|file| best > 0 && mention.shared_components(file.path()) == best);
        Ok(MentionedFiles { docs: files.iter().map(|file| file.doc).collect(), line: mention.line })
    };
    query.mentions.iter().map(files_of).collect()
}

fn most_voted(view: &View, votes: &FxHashMap<FileKey, f32>) -> Result<Vec<Doc>> {
    let mut votes: Vec<_> = votes.iter().collect();
    votes.sort_by(|a, b| b.1.total_cmp(a.1).then(a.0.cmp(b.0)));
    let mut docs = Vec::new();
    for (&key, _) in votes.into_iter().take(MAX_VOTED_FILES) {
        docs.extend(view.with_key(key)?.iter().map(|file| file.doc));
    }
    Ok(docs)
}

fn boosted(view: &View, options: &SearchOptions) -> Result<Vec<Doc>> {
    let found = options.boosts.iter().map(|boost| view.file(&boost.repo, &boost.path));
    found.filter_map(|visible| visible.map(|visible| Some(visible?.doc)).transpose()).collect()
}

/// Nearest first.
fn near(
    view: &View,
    options: &SearchOptions,
    accumulators: &[Accumulator],
) -> Result<Vec<(Doc, usize, f32)>> {
    if options.nearest.is_empty() {
        return Ok(Vec::new());
    }
    let cosines: FxHashMap<_, _> =
        options.nearest.iter().map(|near| (near.key, near.cosine)).collect();
    let summaries = view.index.summaries_where(|key| cosines.contains_key(&key))?;
    let searched =
        summaries.into_iter().filter(|summary| accumulators[summary.doc as usize].length > 0.0);
    let mut near: Vec<_> =
        searched.map(|summary| (summary.doc, summary.position, cosines[&summary.key])).collect();
    near.sort_by(|a, b| b.2.total_cmp(&a.2));
    Ok(near)
}
