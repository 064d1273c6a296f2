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

use pulse_error::Result;
use rustc_hash::FxHashMap;

pub use self::options::{Boost, Neighbour, SearchOptions, Target, Viewpoint};
use crate::entry::Record;
use crate::index::{Seen, View};
use crate::rank::{self, Ranked};
use crate::{Index, Kind, Lines, Match, Query};

impl Index {
    /// The best matches first. Equal scores are ordered by repository and path.
    pub fn search(&self, query: &Query, options: &SearchOptions) -> Result<Vec<Match>> {
        let view = View::new(self, &options.viewpoint);
        let shortlist = shortlist::draw_up(&view, query, options)?;
        let candidates = evidence::gather(&view, &shortlist, query, options)?;
        let ranked = rank::rank(&shortlist.question, &candidates, options);

        let mut records = FxHashMap::default();
        let mut matches = Vec::with_capacity(ranked.len());
        for ranked in ranked {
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
    let passage = view.passage(seen, record, ranked.chunk)?;
    // A note's body starts on the line after its heading.
    let to_number = u32::from(seen.kind != Kind::Knowledge);
    let within = |line: u32| (line + to_number).clamp(passage.lines.start, passage.lines.end);
    let focus = Lines { start: within(ranked.focus.first), end: within(ranked.focus.last) };
    let title = record.chunks[ranked.chunk].title_at(within(ranked.focus.best)).cloned();
    let Ranked { score, signals, clears_bar, .. } = ranked;
    Ok(Match { passage, focus, title, score, signals, clears_bar })
}
