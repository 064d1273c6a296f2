//! From a query to its matches, in two passes over the postings.
//!
//! The first pass scores whole files, roughly, and keeps a shortlist. The second reads on which
//! lines of those few each term stands, and hands that evidence to [`crate::rank`]. Only the
//! matches that are returned have their text unpacked.

mod evidence;
mod options;
mod postings;
mod shortlist;

use std::collections::hash_map::Entry;

use pulse_base::Result;
use rustc_hash::FxHashMap;

pub use self::options::{Boost, Neighbour, SearchOptions, Target, Viewpoint};
use crate::entry::Record;
use crate::index::{Seen, View};
use crate::rank::{self, Ranked};
use crate::{Index, Kind, Match, Query};

impl Index {
    /// The best matches first. Equal scores are ordered by repository and path.
    pub fn search(&self, query: &Query, options: &SearchOptions) -> Result<Vec<Match>> {
        let view = View::new(self, &options.viewpoint);
        let shortlist = shortlist::draw_up(&view, query, options)?;
        let candidates = evidence::gather(&shortlist, options)?;
        let ranked = rank::rank(&shortlist.question, &candidates, options);

        let mut records = FxHashMap::default();
        let mut matches = Vec::with_capacity(ranked.len());
        for ranked in ranked.into_iter().filter(|it| it.clears_bar || !options.only_strong) {
            let seen = &shortlist.files[ranked.candidate];
            let record = match records.entry(seen.doc) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(seen.record()?),
            };
            matches.push(unpack(&view, seen, record, ranked)?);
        }
        Ok(matches)
    }
}

fn unpack<'a>(view: &View<'a>, seen: &Seen<'a>, record: &Record, ranked: Ranked) -> Result<Match> {
    let Ranked { focus, mut score, clears_bar, .. } = ranked;
    let passage = view.passage(seen, record, focus.chunk)?;
    let chunk = &record.chunks[focus.chunk];
    // A note's body starts on the line after its heading.
    let line = focus.line + u32::from(seen.kind != Kind::Knowledge);
    let line = line.clamp(chunk.lines.start, chunk.lines.end);
    score.parts.sort_by(|a, b| b.amount.abs().total_cmp(&a.amount.abs()));
    Ok(Match {
        passage,
        focus: chunk.around(line),
        title: chunk.title_at(line).cloned(),
        score: score.total,
        signals: score.parts,
        clears_bar,
    })
}
