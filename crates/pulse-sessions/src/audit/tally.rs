//! The counts of an audit, which add up over sessions.

use std::ops::AddAssign;

use itertools::Itertools;
use serde::Serialize;

use super::{AuditedTurn, File, Outcome, Rules};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Tally {
    pub turns: usize,
    /// Pointers delivered: the sum of `edited`, `opened` and `ignored`.
    pub pointers: usize,
    pub edited: usize,
    pub opened: usize,
    pub ignored: usize,
    /// Files that Pulse offered and the agent used.
    pub found: usize,
    /// Files that the agent had to find for itself.
    pub hunted: usize,
    /// Sessions that read the rules before their first edit.
    pub rules_read: usize,
    /// Sessions that edited before reading the rules that they were offered.
    pub rules_unread: usize,
    pub injected_tokens: usize,
}

impl Tally {
    pub(super) fn of(turns: &[AuditedTurn], rules: Rules) -> Self {
        let deliveries = || turns.iter().flat_map(|turn| &turn.delivered);
        let count = |outcome| deliveries().filter(|delivery| delivery.outcome == outcome).count();
        let used = deliveries()
            .filter(|delivery| matches!(delivery.outcome, Outcome::Edited | Outcome::Opened));
        let (edited, opened, ignored) =
            (count(Outcome::Edited), count(Outcome::Opened), count(Outcome::Ignored));
        Self {
            turns: turns.iter().filter(|turn| turn.prompt.is_some()).count(),
            pointers: edited + opened + ignored,
            edited,
            opened,
            ignored,
            found: used.filter_map(|delivery| File::of(&delivery.item)).unique().count(),
            hunted: turns.iter().map(|turn| turn.hunted.len()).sum(),
            rules_read: (rules == Rules::Read).into(),
            rules_unread: (rules == Rules::Unread).into(),
            injected_tokens: turns.iter().map(|turn| turn.injected_tokens).sum(),
        }
    }

    /// The share of pointers that the agent opened or edited.
    pub fn use_rate(&self) -> Option<f64> {
        share(self.edited + self.opened, self.ignored)
    }

    /// The share of the files that the agent used which it had to find for itself.
    pub fn hunt_rate(&self) -> Option<f64> {
        share(self.hunted, self.found)
    }

    /// The share of editing sessions that had the rules first, among those that were offered any.
    pub fn rules_rate(&self) -> Option<f64> {
        share(self.rules_read, self.rules_unread)
    }
}

fn share(part: usize, rest: usize) -> Option<f64> {
    (part + rest > 0).then(|| part as f64 / (part + rest) as f64)
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.turns += other.turns;
        self.pointers += other.pointers;
        self.edited += other.edited;
        self.opened += other.opened;
        self.ignored += other.ignored;
        self.found += other.found;
        self.hunted += other.hunted;
        self.rules_read += other.rules_read;
        self.rules_unread += other.rules_unread;
        self.injected_tokens += other.injected_tokens;
    }
}
