//! Compares the sessions that got context with those from which it was withheld.

use pulse_base::units::{count, number};
use serde::Serialize;

use crate::audit::Audit;
use crate::log::{Group, Log};

/// With fewer in a group, one long session decides the result.
const MIN_SESSIONS: usize = 10;
const MEASURES: [&str; 3] = ["searches", "tool calls", "tokens"];

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Holdout {
    pub served_sessions: usize,
    pub withheld_sessions: usize,
    /// How many sessions each group needs before there are any comparisons.
    pub min_sessions: usize,
    pub comparisons: Vec<Comparison>,
}

/// The mean of one measure per session, in each group.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    pub measure: &'static str,
    pub served: f64,
    pub withheld: f64,
    /// `served` minus `withheld`, so negative where Pulse saves work.
    pub difference: f64,
    /// The 95% confidence interval of the difference.
    pub interval: [f64; 2],
}

/// Each session's [`MEASURES`], by group.
#[derive(Default)]
pub(crate) struct Samples {
    served: Vec<[f64; 3]>,
    withheld: Vec<[f64; 3]>,
}

impl Samples {
    /// A session with no prompt is left out, and so is one during which its group changed.
    pub(crate) fn add(&mut self, log: &Log, audit: &Audit) {
        let all_in = |group| log.entries().iter().all(|entry| entry.group == Some(group));
        let sessions = match audit.totals.turns {
            1.. if all_in(Group::Served) => &mut self.served,
            1.. if all_in(Group::Withheld) => &mut self.withheld,
            _ => return,
        };
        let searches: usize = audit.turns.iter().map(|turn| turn.searches).sum();
        let calls: usize = audit.turns.iter().map(|turn| turn.tool_calls).sum();
        sessions.push([searches as f64, calls as f64, audit.billed.total.total_tokens as f64]);
    }

    /// `None` if no session was in either group.
    pub(crate) fn compare(&self) -> Option<Holdout> {
        let (served_sessions, withheld_sessions) = (self.served.len(), self.withheld.len());
        let compare = |(index, measure)| {
            let [served, withheld] = [&self.served, &self.withheld]
                .map(|group| Vec::from_iter(group.iter().map(|session| session[index])));
            Comparison::of(measure, &served, &withheld)
        };
        let has_enough = served_sessions.min(withheld_sessions) >= MIN_SESSIONS;
        (served_sessions + withheld_sessions > 0).then(|| Holdout {
            served_sessions,
            withheld_sessions,
            min_sessions: MIN_SESSIONS,
            comparisons: MEASURES
                .into_iter()
                .enumerate()
                .filter(|_| has_enough)
                .map(compare)
                .collect(),
        })
    }
}

impl Holdout {
    /// The headings of [`Comparison::cells`].
    pub const HEADINGS: [&str; 6] =
        ["per session", "with Pulse", "without", "difference", "95% interval", "reading"];

    pub fn describe(&self) -> String {
        let (served, withheld) = (count(self.served_sessions, "session"), self.withheld_sessions);
        let sizes = format!("{served} got context, and {withheld} did not.");
        match self.comparisons.is_empty() {
            true => format!("{sizes} Too few to compare yet: each group needs {MIN_SESSIONS}."),
            false => sizes,
        }
    }
}

impl Comparison {
    /// Welch's interval, with the smaller group's degrees of freedom, which errs on the wide side.
    fn of(measure: &'static str, served: &[f64], withheld: &[f64]) -> Self {
        let freedom = (served.len().min(withheld.len()) - 1) as f64;
        // Within 0.01 of Student's 97.5% quantile, from 9 degrees of freedom up.
        let quantile = 1.96 + 2.4 / freedom + 3.0 / freedom.powi(2);
        let [(served, one), (withheld, other)] = [served, withheld].map(mean_and_its_variance);
        let (difference, margin) = (served - withheld, quantile * (one + other).sqrt());
        Self {
            measure,
            served,
            withheld,
            difference,
            interval: [difference - margin, difference + margin],
        }
    }

    pub fn cells(&self) -> [String; 6] {
        let [low, high] = self.interval;
        let reading = match (high < 0.0, low > 0.0) {
            (true, _) => "fewer with Pulse",
            (_, true) => "more with Pulse",
            _ => "could be chance",
        };
        let signed =
            |value: f64| format!("{}{}", if value < 0.0 { '-' } else { '+' }, rounded(value.abs()));
        [
            self.measure.to_owned(),
            rounded(self.served),
            rounded(self.withheld),
            signed(self.difference),
            format!("{} to {}", signed(low), signed(high)),
            reading.to_owned(),
        ]
    }
}

fn mean_and_its_variance(values: &[f64]) -> (f64, f64) {
    let size = values.len() as f64;
    let mean = values.iter().sum::<f64>() / size;
    let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
    (mean, squares / (size - 1.0) / size)
}

fn rounded(value: f64) -> String {
    if value < 100.0 { format!("{value:.1}") } else { number(value.round() as u64) }
}
