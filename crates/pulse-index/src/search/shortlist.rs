//! The first pass: which terms are worth reading, and which files are worth a closer look.

use pulse_base::Result;
use pulse_syntax::output::Frame;

use super::postings::{Dictionary, Postings};
use crate::index::{Doc, Seen, View};
use crate::query::Term;
use crate::rank::{self, Holders, Question, Sought, bm25};
use crate::storage::schema::{self, DECLARED, NAMES, PATH, TEXT};
use crate::{Kind, Query, SearchOptions, Target};

const MOST_TERMS: usize = 48;
const SHORTLIST: usize = 64;
/// Knowledge has places of its own, so that no amount of source can crowd it out.
const NOTES: usize = 12;
/// Of the gists nearest in meaning, beyond those of knowledge.
const NEIGHBOURS: usize = 16;
/// A name such as `index.js`, with no folder to go by, says nothing if many files have it.
const MOST_NAMESAKES: usize = 4;

pub(super) struct Shortlist<'a> {
    pub(super) question: Question<'a>,
    /// In the order of their documents.
    pub(super) files: Vec<Seen<'a>>,
    /// For each field, the postings of each of the question's terms.
    pub(super) fields: [(Dictionary, Vec<Postings>); 4],
    /// A document, the place of one of its gists, and that gist's cosine with the query.
    pub(super) near: Vec<(Doc, usize, f32)>,
    pub(super) named: Vec<Named>,
}

/// The files that one mention in the prompt may mean.
pub(super) struct Named {
    pub(super) docs: Vec<Doc>,
    pub(super) line: Option<u32>,
}

/// What the first pass keeps for every document.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// 0 for a document that is not searched.
    length: f32,
    prior: f32,
    score: f32,
    is_note: bool,
}

pub(super) fn draw_up<'a>(
    view: &View<'a>,
    query: &'a Query,
    options: &SearchOptions,
) -> Result<Shortlist<'a>> {
    let (mut tallies, mut question) = census(view, query, options);
    let text = Dictionary::of(view.index, TEXT)?;
    let (terms, in_text): (Vec<_>, Vec<_>) =
        telling_terms(&text, query, question.files)?.into_iter().unzip();
    let [path, names, declared] = [PATH, NAMES, DECLARED].map(|field| -> Result<_> {
        let dictionary = Dictionary::of(view.index, field)?;
        let postings =
            terms.iter().map(|term| dictionary.look_up(&term.text)).collect::<Result<Vec<_>>>()?;
        Ok((dictionary, postings))
    });
    let fields = [(text, in_text), path?, names?, declared?];
    for (place, term) in terms.into_iter().enumerate() {
        let sought = tally(
            term,
            fields.each_ref().map(|(field, all)| (field, &all[place])),
            &mut tallies,
            &question,
        )?;
        question.terms.push(sought);
    }
    question.find_neighbours();

    let near = near(view, options, &tallies)?;
    let mut docs = best(view, &tallies, false, SHORTLIST.max(options.limit.saturating_mul(2)));
    docs.extend(best(view, &tallies, true, NOTES.max(options.limit)));
    let named = named(view, query)?;
    docs.extend(named.iter().filter(|it| it.docs.len() <= MOST_NAMESAKES).flat_map(|it| &it.docs));
    docs.extend(
        boosted(view, options)?.into_iter().filter(|&doc| tallies[doc as usize].score > 0.0),
    );
    for (is_note, most) in [(true, NOTES), (false, NEIGHBOURS)] {
        let near = near.iter().map(|&(doc, ..)| doc);
        docs.extend(near.filter(|&doc| tallies[doc as usize].is_note == is_note).take(most));
    }
    docs.retain(|&doc| tallies[doc as usize].length > 0.0);
    docs.sort_unstable();
    docs.dedup();
    Ok(Shortlist {
        question,
        files: docs.into_iter().filter_map(|doc| view.at(doc)).collect(),
        fields,
        near,
        named,
    })
}

/// Counts only what this reader sees, so that scores are those of a fresh index of their checkout.
fn census<'a>(
    view: &View,
    query: &'a Query,
    options: &SearchOptions,
) -> (Vec<Tally>, Question<'a>) {
    let mut tallies = vec![Tally::default(); view.index.doc_count() as usize];
    let (mut files, mut bytes, mut chunks) = (0, 0, 0);
    let priors = rank::role_factors(&query.intent);
    let is_searched = |seen: &Seen| {
        let is_elsewhere = options
            .only_repo
            .as_ref()
            .is_some_and(|only| seen.repo().is_some_and(|repo| repo != only));
        seen.row.chunks > 0 && !is_elsewhere
    };
    view.all().filter(is_searched).for_each(|seen| {
        let (length, prior) = (seen.row.length as f32, priors[seen.row.role() as usize]);
        tallies[seen.doc as usize] =
            Tally { length, prior, score: 0.0, is_note: seen.kind == Kind::Knowledge };
        (files, bytes, chunks) =
            (files + 1, bytes + u64::from(seen.row.length), chunks + u64::from(seen.row.chunks));
    });
    let question = Question {
        query,
        terms: Vec::new(),
        neighbours: Vec::new(),
        files,
        file_bytes: bytes as f32 / files.max(1) as f32,
        chunk_bytes: bytes as f32 / chunks.max(1) as f32,
    };
    (tallies, question)
}

/// A long prompt is cut to the terms that are rare in the project, or stressed in the prompt.
fn telling_terms<'a>(
    text: &Dictionary,
    query: &'a Query,
    files: u32,
) -> Result<Vec<(&'a Term, Postings)>> {
    let looked_up = query.terms.iter().map(|term| Ok((term, text.look_up(&term.text)?)));
    let mut terms = looked_up.collect::<Result<Vec<_>>>()?;
    // A word that the project lacks may still be in a path, and tells the bar something.
    terms.retain(|(term, postings)| postings.len() > 0 || term.in_headline);
    let worth = |(term, postings): &(&Term, Postings)| {
        rank::stress(term) * bm25::rarity(postings.len().max(1), files)
    };
    let is_free = |(_, postings): &(&Term, Postings)| postings.len() == 0;
    terms.sort_by(|a, b| is_free(b).cmp(&is_free(a)).then(worth(b).total_cmp(&worth(a))));
    terms.truncate(MOST_TERMS + terms.iter().filter(|term| is_free(term)).count());
    Ok(terms)
}

/// Adds one term's share to the score of each file that has it.
fn tally<'a>(
    term: &'a Term,
    [text, path, names, declared]: [(&Dictionary, &Postings); 4],
    tallies: &mut [Tally],
    question: &Question,
) -> Result<Sought<'a>> {
    let searched = |(dictionary, postings): (&Dictionary, &Postings)| -> Result<Vec<(usize, u32)>> {
        let mut found = Vec::with_capacity(postings.len() as usize);
        dictionary.scan(postings, |doc, count| {
            found.extend((tallies[doc as usize].length > 0.0).then_some((doc as usize, count)));
        })?;
        Ok(found)
    };
    let [text, path, names, declared] =
        [searched(text)?, searched(path)?, searched(names)?, searched(declared)?];
    let holders = Holders {
        text: text.len() as u32,
        path: path.len() as u32,
        names: names.len() as u32,
        declared: declared.len() as u32,
    };
    let sought = Sought::new(term, holders, question.files);
    for (doc, count) in text {
        let tally = &mut tallies[doc];
        tally.score += sought.weight
            * bm25::saturation(count as f32, tally.length / question.file_bytes, bm25::FILE);
    }
    for (found, share) in [(path, 2.0), (names, 0.6), (declared, 0.6)] {
        found.into_iter().for_each(|(doc, _)| tallies[doc].score += sought.weight * share);
    }
    Ok(sought)
}

/// The `most` notes, or files, with the highest scores.
fn best(view: &View, tallies: &[Tally], notes: bool, most: usize) -> Vec<Doc> {
    let matching =
        (0..).zip(tallies).filter(|(_, tally)| tally.score > 0.0 && tally.is_note == notes);
    let mut scored: Vec<(Doc, f32)> =
        matching.map(|(doc, tally)| (doc, tally.score * tally.prior)).collect();
    if scored.len() > most {
        // Documents are numbered by chance, so ties must not go by number.
        let name = |doc| view.at(doc).map(|seen| (seen.repo(), seen.path()));
        scored.select_nth_unstable_by(most, |a, b| {
            b.1.total_cmp(&a.1).then_with(|| name(a.0).cmp(&name(b.0)))
        });
        scored.truncate(most);
    }
    scored.into_iter().map(|(doc, _)| doc).collect()
}

fn named(view: &View, query: &Query) -> Result<Vec<Named>> {
    let files_of = |mention: &Frame| {
        let mut files = view.with_term(schema::KEYS, &schema::name_key(&mention.path))?;
        let best =
            files.iter().map(|file| mention.shared_components(file.path())).max().unwrap_or(0);
        files.retain(|file| best > 0 && mention.shared_components(file.path()) == best);
        Ok(Named { docs: files.iter().map(|file| file.doc).collect(), line: mention.line })
    };
    query.mentions.iter().map(files_of).collect()
}

fn boosted(view: &View, options: &SearchOptions) -> Result<Vec<Doc>> {
    let found = options.boosts.iter().map(|boost| match &boost.target {
        Target::File(repo, path) => view.file(repo, path),
        Target::Note(id) => view.note(id),
        Target::Repo(_) => Ok(None),
    });
    found.filter_map(|seen| seen.map(|seen| Some(seen?.doc)).transpose()).collect()
}

/// Nearest first.
fn near(view: &View, options: &SearchOptions, tallies: &[Tally]) -> Result<Vec<(Doc, usize, f32)>> {
    if options.nearest.is_empty() {
        return Ok(Vec::new());
    }
    let cosines: rustc_hash::FxHashMap<_, _> =
        options.nearest.iter().map(|near| (near.key, near.cosine)).collect();
    let gists = view.index.gists_where(|key| cosines.contains_key(&key))?;
    let searched = gists.into_iter().filter(|gist| tallies[gist.doc as usize].length > 0.0);
    let mut near: Vec<_> =
        searched.map(|gist| (gist.doc, gist.place, cosines[&gist.key])).collect();
    near.sort_by(|a, b| b.2.total_cmp(&a.2));
    Ok(near)
}
