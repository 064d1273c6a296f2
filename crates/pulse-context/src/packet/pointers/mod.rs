//! Decides which of a prompt's matches are worth pointing at.
//!
//! An agent that starts cold gets the best match and whatever else it is likely to use. One that
//! is at work gets a pointer only for a new subject, or for a file that it is likely to need next.

mod candidates;
mod model;

use pulse_base::Result;
use pulse_index::{Index, Kind, Match, Query, Scored};

pub(crate) use self::candidates::Candidate;
use self::candidates::Occasion;
pub(crate) use self::model::{Feature, Stage, use_weights};
use super::subject::mentions_git;
use super::{Chance, Omission, Prompt};
use crate::Pulse;
use crate::conversation::Conversation;
use crate::text::Delivered;

/// So many of the best matches are explained when they are left out.
const MAX_EXPLAINED: usize = 14;
/// A reply ends with what the agent proposes to do next.
const REPLY_TAIL_BYTES: usize = 3_000;

/// How sure Pulse must be, and how much it may send.
struct Policy {
    min_chance: f32,
    /// Higher, since the agent can open a file that the prompt names without any help.
    min_chance_if_named: f32,
    max_pointers: usize,
}

const FIRST_PROMPT: Policy = Policy { min_chance: 0.25, min_chance_if_named: 0.7, max_pointers: 7 };
const SUBAGENT: Policy = Policy { min_chance: 0.3, min_chance_if_named: 0.5, max_pointers: 8 };
const FOLLOW_UP: Policy = Policy { min_chance: 0.55, min_chance_if_named: 0.55, max_pointers: 2 };

/// A cold agent also gets the next two matches if they score this near the best. Any of them may
/// be the answer, though the model holds a file's size against it.
const RUNNERS_UP: usize = 2;
const NEAR_TIE: f32 = 0.85;
/// In a small project the model overrates weak matches, since every file is near every other.
const MIN_SHARE_OF_BEST: f32 = 0.35;
/// A follow-up starts a new subject if no other unopened file reaches this share of the best score.
const MAX_RUNNER_UP_SHARE: f32 = 0.7;
/// So does a short one whose best match passes the relevance threshold with points to spare.
const MAX_SHORT_PROMPT_WORDS: usize = 5;
const MIN_SPARE_POINTS: i32 = 2;

pub(super) struct Search<'a> {
    pub(super) pulse: &'a Pulse,
    pub(super) index: &'a Index,
    pub(super) prompt: &'a Prompt<'a>,
    pub(super) conversation: &'a Conversation,
    pub(super) delivered: &'a Delivered,
    pub(super) is_for_subagent: bool,
    /// Whether to return the best matches that were not chosen, too. Reading them slows a hook.
    pub(super) explains: bool,
}

#[derive(Default)]
pub(super) struct Found {
    /// Knowledge records and files, in the order in which to offer them.
    pub(super) matches: Vec<(Match, Verdict)>,
    pub(super) candidates: Vec<Candidate>,
}

#[derive(Clone)]
pub(super) enum Verdict {
    /// With the model's reasons, for a file.
    Send(Option<Chance>),
    Omit(Omission),
}

/// The positions to read from one search's matches.
type Choice = Vec<(usize, Verdict)>;

impl Search<'_> {
    pub(super) fn run(&self) -> Result<Found> {
        let Prompt { subject, query, options, ranking: Some(for_prompt) } = self.prompt else {
            return Ok(Found::default());
        };
        let reply = &self.conversation.last_reply;
        let reply =
            &reply[reply.ceil_char_boundary(reply.len().saturating_sub(REPLY_TAIL_BYTES))..];
        let with_reply = (!reply.is_empty()).then(|| {
            let query =
                Query::new(&format!("{subject}\n{reply}"), &self.pulse.settings().stopwords);
            self.index.rank(&query, options)
        });
        let with_reply = with_reply.transpose()?;

        let others = with_reply.as_ref().map_or(&[][..], |ranking| &ranking.scored);
        let candidates = candidates::collect(&self.occasion(), &for_prompt.scored, others);
        let choices = self.decide(query, &for_prompt.scored, &candidates);
        let mut matches = Vec::new();
        for (ranking, choice) in [for_prompt].into_iter().chain(&with_reply).zip(choices) {
            for (position, verdict) in choice {
                matches.push((ranking.read(position)?, verdict));
            }
        }
        Ok(Found { matches, candidates })
    }

    fn occasion(&self) -> Occasion<'_> {
        let Prompt { subject, query, .. } = self.prompt;
        Occasion {
            conversation: self.conversation,
            topical_words: query.topical_words(),
            project_files: self.index.doc_count() as usize,
            is_about_git: mentions_git(subject),
            is_question: subject.trim_end().ends_with('?'),
            is_for_subagent: self.is_for_subagent,
        }
    }

    fn decide(
        &self,
        query: &Query,
        for_prompt: &[Scored],
        candidates: &[Candidate],
    ) -> [Choice; 2] {
        let mut choices = <[Choice; 2]>::default();
        let records = for_prompt.iter().enumerate().filter(|(_, it)| it.kind == Kind::Knowledge);
        let relevant = records.filter(|(_, record)| record.is_relevant);
        choices[0].extend(relevant.map(|(position, _)| (position, Verdict::Send(None))));
        for candidate in self.choose(candidates, query.topical_words()) {
            let verdict = Verdict::Send(Some(candidate.features.explain()));
            match candidate.positions {
                [Some(position), _] => choices[0].push((position, verdict)),
                [None, position] => choices[1].extend(position.map(|it| (it, verdict))),
            }
        }
        let explained = if self.explains { MAX_EXPLAINED } else { 0 };
        for (position, found) in for_prompt.iter().enumerate().take(explained) {
            if choices[0].iter().all(|(chosen, _)| *chosen != position) {
                let candidate = candidates.iter().find(|it| it.positions[0] == Some(position));
                let reason = match found.is_relevant {
                    false => Omission::Weak,
                    true if candidate.is_some_and(|it| self.has(it)) => Omission::Delivered,
                    true => Omission::Outranked,
                };
                choices[0].push((position, Verdict::Omit(reason)));
            }
        }
        choices
    }

    /// The files to point at, the likeliest first.
    fn choose<'c>(&self, candidates: &'c [Candidate], topical_words: usize) -> Vec<&'c Candidate> {
        let is_cold = self.conversation.is_cold();
        let best = candidates.iter().find(|candidate| candidate.is_relevant);
        if is_cold && best.is_none() {
            return Vec::new();
        }
        let policy = match (is_cold, self.is_for_subagent) {
            (true, true) => SUBAGENT,
            (true, false) => FIRST_PROMPT,
            (false, _) => FOLLOW_UP,
        };
        let best =
            best.filter(|best| is_cold || self.starts_new_subject(best, candidates, topical_words));
        let is_best = |it: &Candidate| best.is_some_and(|best| best.file == it.file);
        let min_chance = |it: &Candidate| {
            if it.is_named { policy.min_chance_if_named } else { policy.min_chance }
        };
        // An agent at work that has passed over a pointer is not sent the same guess again.
        let is_plausible = |it: &&Candidate| match is_cold {
            true => it.is_named || it.is_relevant || it.share_of_best >= MIN_SHARE_OF_BEST,
            false => is_best(it) || !self.delivered.has_mark(&it.file.mark()),
        };
        let is_near_tie = |it: &Candidate| {
            let mut leaders = candidates.iter().take(1 + RUNNERS_UP);
            is_cold
                && it.is_relevant
                && it.share_of_best >= NEAR_TIE
                && leaders.any(|leader| leader.file == it.file)
        };
        let is_sure = |it: &Candidate| is_best(it) || is_near_tie(it);
        let chances = candidates.iter().filter(is_plausible).map(|it| (it, it.features.chance()));
        let mut likely: Vec<_> = chances
            .filter(|(it, chance)| !self.has(it) && (is_sure(it) || *chance >= min_chance(it)))
            .collect();
        let order = |it| (is_best(it), is_sure(it));
        likely.sort_by(|a, b| order(b.0).cmp(&order(a.0)).then(b.1.total_cmp(&a.1)));
        likely.into_iter().map(|(it, _)| it).take(policy.max_pointers).collect()
    }

    fn starts_new_subject(
        &self,
        best: &Candidate,
        all: &[Candidate],
        topical_words: usize,
    ) -> bool {
        let mut others = all.iter().filter(|it| it.file != best.file && !self.has(it));
        let stands_out = others.all(|other| other.share_of_best < MAX_RUNNER_UP_SHARE);
        let is_specific =
            topical_words <= MAX_SHORT_PROMPT_WORDS && best.evidence >= MIN_SPARE_POINTS;
        best.share_of_best == 1.0 && (best.is_named || stands_out || is_specific)
    }

    fn has(&self, candidate: &Candidate) -> bool {
        self.conversation.working_set.contains(&candidate.file)
    }
}
