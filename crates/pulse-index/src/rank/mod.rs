//! What the evidence is worth: the order of the matches, and which of them clear the bar.

mod bar;
pub(crate) mod bm25;
mod evidence;
mod focus;
mod prior;
mod score;
mod signals;

use self::bar::Bar;
pub(crate) use self::evidence::{Candidate, Holders, Occurrences, Question, Sought, stress};
use self::focus::Focus;
pub(crate) use self::prior::role_factors;
use self::score::Score;
pub use self::score::Signal;
use crate::{Kind, SearchOptions};

/// Of so many places, one is kept for a note that clears the bar.
const PLACES_A_NOTE: usize = 3;
const PASSAGES_A_FILE: usize = 3;
/// What each further passage of a file keeps of the score before it.
const SAME_FILE: f32 = 0.6;

#[derive(Clone)]
pub(crate) struct Ranked {
    pub(crate) candidate: usize,
    pub(crate) focus: Focus,
    pub(crate) score: Score,
    pub(crate) clears_bar: bool,
}

/// The best first, and equal scores by repository and path.
pub(crate) fn rank(
    question: &Question,
    candidates: &[Candidate],
    options: &SearchOptions,
) -> Vec<Ranked> {
    let is_note = |place: usize| candidates[place].kind == Kind::Knowledge;
    let name = |place: usize| (candidates[place].repo, candidates[place].path);
    let scores = score::of_all(question, candidates, options);
    let mut files: Vec<_> = scores.into_iter().enumerate().filter(|it| it.1.total > 0.0).collect();
    files.sort_by(|a, b| b.1.total.total_cmp(&a.1.total).then_with(|| name(a.0).cmp(&name(b.0))));

    let passages = if options.one_per_file { 1 } else { PASSAGES_A_FILE };
    let (mut ranked, mut bar) = (Vec::new(), Bar::new(question, candidates));
    for (rank, (place, mut score)) in files.into_iter().enumerate() {
        if rank >= options.limit && !is_note(place) {
            continue;
        }
        let candidate = &candidates[place];
        let clears_bar = bar.is_cleared_by(candidate, score.total);
        for focus in focus::best(question, candidate, passages) {
            ranked.push(Ranked { candidate: place, focus, score: score.clone(), clears_bar });
            score.scale(Signal::SameFile, SAME_FILE);
        }
    }
    ranked.sort_by(|a, b| b.score.total.total_cmp(&a.score.total));
    cut_sparing_notes(ranked, options.limit, |it| it.clears_bar && is_note(it.candidate))
}

fn cut_sparing_notes(
    mut ranked: Vec<Ranked>,
    limit: usize,
    is_good_note: impl Fn(&Ranked) -> bool,
) -> Vec<Ranked> {
    let mut spared = ranked.iter().filter(|it| is_good_note(it)).count().min(limit / PLACES_A_NOTE);
    let mut open = limit - spared;
    ranked.retain(|it| {
        let places = if spared > 0 && is_good_note(it) { &mut spared } else { &mut open };
        let has_place = *places > 0;
        *places -= usize::from(has_place);
        has_place
    });
    ranked
}
