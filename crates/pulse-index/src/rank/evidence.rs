//! All that ranking knows: plain data, with no way back to the index.

use pulse_store::RepoName;

use super::bm25;
use crate::query::Term;
use crate::role::Role;
use crate::storage::schema::Span;
use crate::{Kind, Query};

/// The query, seen against the project.
pub(crate) struct Question<'a> {
    pub(crate) query: &'a Query,
    pub(crate) terms: Vec<Sought<'a>>,
    pub(crate) files: u32,
    /// Averages.
    pub(crate) file_bytes: f32,
    pub(crate) chunk_bytes: f32,
}

pub(crate) struct Sought<'a> {
    pub(crate) term: &'a Term,
    /// How many files have it in their text, path, names, and as a whole declared name.
    pub(crate) holders: [u32; 4],
    pub(crate) rarity: f32,
    pub(crate) weight: f32,
}

impl<'a> Sought<'a> {
    pub(crate) fn new(term: &'a Term, holders: [u32; 4], files: u32) -> Self {
        let rarity = bm25::rarity(holders[0].max(holders[1]), files);
        Self { term, holders, rarity, weight: rarity * stress(term) }
    }
}

/// How much the prompt makes of a term.
pub(crate) fn stress(term: &Term) -> f32 {
    if term.in_headline { 2.5 } else { 1.0 }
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

impl Candidate<'_> {
    pub(crate) fn chunk_at(&self, line: u32) -> usize {
        self.spans.partition_point(|span| span.first_line <= line).saturating_sub(1)
    }
}
