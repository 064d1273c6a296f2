//! From a query to its matches, in two passes over the postings.
//!
//! The first pass gives whole files a rough score and keeps a shortlist. The second reads the lines
//! on which each term occurs in those files, and passes them to [`crate::rank`]. Stored text is
//! decompressed only for the matches that are returned.

mod features;
mod options;
mod postings;
mod shortlist;

use pulse_base::Result;
use pulse_store::{RepoName, RepoPath};

pub use self::options::{Boost, Category, Filter, Neighbour, SearchOptions, Viewpoint};
use crate::index::{View, VisibleDoc};
use crate::rank::{self, Ranked};
use crate::{Index, Kind, Match, Query, Role};

/// A match before its text is read.
#[derive(Debug, Clone, Copy)]
pub struct Scored<'a> {
    pub repo: Option<&'a RepoName>,
    /// For knowledge, the record's id.
    pub path: &'a str,
    pub kind: Kind,
    pub role: Role,
    pub bytes: u32,
    pub score: f32,
    pub is_relevant: bool,
    /// Its points of evidence, less those that the relevance threshold requires.
    pub evidence: i32,
    /// 1 if the query names this file, and a fraction if the name fits several.
    pub named: f32,
}

/// The matches for a query, best first. Reading one costs more than scoring it, so none is read yet.
pub struct Ranking<'a> {
    pub scored: Vec<Scored<'a>>,
    ranked: Vec<Ranked>,
    files: Vec<VisibleDoc<'a>>,
    view: View<'a>,
}

impl Index {
    /// The best matches first. Equal scores are ordered by repository and path.
    pub fn search(&self, query: &Query, options: &SearchOptions) -> Result<Vec<Match>> {
        let ranking = self.rank(query, options)?;
        (0..ranking.scored.len()).map(|position| ranking.read(position)).collect()
    }

    pub fn rank(&self, query: &Query, options: &SearchOptions) -> Result<Ranking<'_>> {
        let view = View::new(self, &options.viewpoint);
        let shortlist = shortlist::build(&view, query, options)?;
        let candidates = features::collect(&shortlist, options)?;
        let ranked = rank::rank(&shortlist.weighted_query, &candidates, options);

        let scored = |ranked: &Ranked| {
            let (candidate, file) =
                (&candidates[ranked.candidate], shortlist.files[ranked.candidate]);
            Scored {
                repo: file.repo(),
                path: file.path(),
                kind: candidate.kind,
                role: candidate.role,
                bytes: candidate.length,
                score: ranked.score.total,
                is_relevant: ranked.is_relevant,
                evidence: ranked.evidence,
                named: candidate.named.map_or(0.0, |(_, share)| share),
            }
        };
        let scored = ranked.iter().map(scored).collect();
        Ok(Ranking { scored, ranked, files: shortlist.files, view })
    }
}

impl Ranking<'_> {
    /// The match at `position` in [`Self::scored`].
    pub fn read(&self, position: usize) -> Result<Match> {
        let Ranked { candidate, focus, mut score, is_relevant, copies, .. } =
            self.ranked[position].clone();
        let visible = &self.files[candidate];
        let (page, chunk) = visible.chunk(focus.chunk)?;
        // A note's body starts on the line after its heading.
        let line = focus.line + u32::from(visible.kind != Kind::Knowledge);
        let line = line.clamp(chunk.lines.start, chunk.lines.end);
        score.parts.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
        let copies = copies.iter().map(|&copy| RepoPath::new(self.files[copy].path()));
        Ok(Match {
            passage: self.view.passage(visible, &page, &chunk)?,
            line,
            focus: page.focus(&chunk, line),
            title: chunk.title_at(line).cloned(),
            score: score.total,
            signals: score.parts,
            is_relevant,
            copies: copies.collect::<Result<_>>()?,
        })
    }
}
