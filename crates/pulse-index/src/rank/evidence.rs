//! All that ranking knows: plain data, with no way back to the index.

use pulse_store::RepoName;

use super::bm25;
use crate::query::Term;
use crate::role::Role;
use crate::storage::schema::Span;
use crate::words::is_unspaced;
use crate::{Kind, Query};

/// The query, seen against the project.
pub(crate) struct Question<'a> {
    pub(crate) query: &'a Query,
    pub(crate) terms: Vec<Sought<'a>>,
    /// The places of terms that follow one another in the prompt.
    pub(crate) neighbours: Vec<[usize; 2]>,
    pub(crate) files: u32,
    /// Averages.
    pub(crate) file_bytes: f32,
    pub(crate) chunk_bytes: f32,
}

impl Question<'_> {
    /// Each term, with where it stands in `candidate`.
    pub(crate) fn found_in<'c>(
        &self,
        candidate: &'c Candidate,
    ) -> impl Iterator<Item = (&Sought<'_>, &'c Occurrences)> {
        self.terms.iter().zip(&candidate.terms)
    }

    /// In average files.
    pub(crate) fn length_of(&self, candidate: &Candidate) -> f32 {
        candidate.length as f32 / self.file_bytes
    }

    /// How much of the prompt is names from the code, from 0 to 1.
    pub(crate) fn share_of_identifiers(&self) -> f32 {
        let words = || self.terms.iter().filter(|sought| sought.term.stands_alone);
        let names = words().filter(|sought| sought.term.is_identifier);
        names.map(|sought| sought.weight).sum::<f32>()
            / words().map(|sought| sought.weight).sum::<f32>().max(f32::EPSILON)
    }

    /// Puts the terms back in the order of the prompt, to see which follow one another.
    pub(crate) fn find_neighbours(&mut self) {
        let mut places: Vec<_> = (0..self.terms.len()).collect();
        places.retain(|&place| !self.terms[place].term.is_joined);
        places.sort_by_key(|&place| self.terms[place].term.order);
        self.neighbours = places.windows(2).map(|pair| [pair[0], pair[1]]).collect();
    }
}

pub(crate) struct Sought<'a> {
    pub(crate) term: &'a Term,
    pub(crate) holders: Holders,
    pub(crate) stress: f32,
    /// Its stress times its rarity.
    pub(crate) weight: f32,
}

/// How many files have a term in each place that [`Occurrences`] tells apart.
#[derive(Clone, Copy)]
pub(crate) struct Holders {
    pub(crate) text: u32,
    pub(crate) path: u32,
    pub(crate) names: u32,
    pub(crate) declared: u32,
}

impl<'a> Sought<'a> {
    pub(crate) fn new(term: &'a Term, holders: Holders, files: u32) -> Self {
        let stress = stress(term);
        let weight = stress * bm25::rarity(holders.text.max(holders.path), files);
        Self { term, holders, stress, weight }
    }

    /// A word that the project lacks. In a script without spaces, most terms straddle two words.
    pub(crate) fn is_foreign(&self) -> bool {
        self.holders.text == 0 && self.holders.path == 0 && !self.term.text.starts_with(is_unspaced)
    }
}

/// How much the prompt makes of a term: by putting it early, repeating it, or writing it as code.
pub(crate) fn stress(term: &Term) -> f32 {
    let factors = [(term.in_headline, 2.5), (term.is_identifier, 1.4), (term.is_joined, 0.7)];
    let form: f32 = factors.iter().filter(|(applies, _)| *applies).map(|it| it.1).product();
    form * (1.0 + 0.4 * (term.count as f32).ln()) / (1.0 + term.order as f32 / 100.0)
}

/// A file or a knowledge record.
pub(crate) struct Candidate<'a> {
    pub(crate) repo: Option<&'a RepoName>,
    /// For knowledge, the record's id.
    pub(crate) path: &'a str,
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) is_deprioritised: bool,
    pub(crate) length: u32,
    pub(crate) spans: Vec<Span>,
    /// For each of the question's terms.
    pub(crate) terms: Vec<Occurrences>,
    /// The line at which the prompt names it, and how surely it is this file that is meant.
    pub(crate) named: Option<(Option<u32>, f32)>,
    /// The place of its nearest gist, and that gist's cosine with the query.
    pub(crate) near: Option<(usize, f32)>,
}

/// Where one term stands in one candidate. Lines count from 0, and repeat with the term.
#[derive(Debug, Clone, Default)]
pub(crate) struct Occurrences {
    pub(crate) in_text: Vec<u32>,
    pub(crate) in_path: bool,
    /// As a declared name or a heading, or a part of one.
    pub(crate) in_names: Vec<u32>,
    /// As the whole of a declared name.
    pub(crate) declared: Vec<u32>,
}

impl Occurrences {
    pub(crate) fn is_any(&self) -> bool {
        self.in_path || !self.in_text.is_empty()
    }
}

impl Candidate<'_> {
    /// 0 if it is not among the nearest.
    pub(crate) fn cosine(&self) -> f32 {
        self.near.map_or(0.0, |(_, cosine)| cosine)
    }

    /// Each chunk that has some of the sorted `lines`, and how many.
    pub(crate) fn by_chunk(&self, mut lines: &[u32]) -> impl Iterator<Item = (usize, usize)> {
        std::iter::from_fn(move || {
            let chunk = self.chunk_at(*lines.first()?);
            let end = self.spans.get(chunk + 1).map_or(u32::MAX, |next| next.first_line);
            let count = lines.iter().take_while(|&&line| line < end).count().max(1);
            lines = &lines[count..];
            Some((chunk, count))
        })
    }

    pub(crate) fn chunk_at(&self, line: u32) -> usize {
        self.spans.partition_point(|span| span.first_line <= line).saturating_sub(1)
    }
}
