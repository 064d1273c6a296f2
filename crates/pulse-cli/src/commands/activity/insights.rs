//! `pulse insights`.

use clap::Args;
use jiff::Timestamp;
use pulse_base::{Result, units};
use pulse_context::Pulse;
use pulse_context::activity::Insight;

use super::time;
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bad, bold, good};

const MAX_SAVE_QUESTIONS: usize = 3;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Start of the period: today, yesterday, 3h, 7d or a date [default: the whole history]
    #[arg(long, value_name = "WHEN")]
    since: Option<String>,
    /// Include failures that happened only once
    #[arg(long)]
    all: bool,
    /// Save this failure and its fix as a finding, which agents get if it happens again
    #[arg(long, value_name = "ID", conflicts_with_all = ["since", "all"])]
    save: Option<String>,
}

pub(crate) fn run(arguments: &Arguments, invocation: &Invocation) -> Result<Exit> {
    let pulse = invocation.pulse()?;
    if let Some(id) = &arguments.save {
        return save(&pulse, id, invocation);
    }
    let now = pulse.env().now();
    let since = arguments.since.as_deref().map(|text| pulse_activity::parse_since(text, now));
    let insights = pulse.activity().insights(since.unwrap_or(Ok(Timestamp::MIN))?)?;
    let (insights, one_offs): (Vec<_>, Vec<_>) =
        insights.into_iter().partition(|insight| arguments.all || insight.facts.count > 1);
    let unsaved =
        || insights.iter().filter(|insight| insight.finding.is_none() && insight.facts.fixes > 0);

    invocation.print(&insights, |page| {
        insights.iter().for_each(|insight| show(page, insight, now));
        if insights.is_empty() {
            page.line("Nothing keeps failing.");
        }
        if !one_offs.is_empty() {
            let one_offs = units::count(one_offs.len(), "one-off failure");
            page.next(&format!("See {one_offs} with"), "pulse insights --all");
        }
        if let Some(insight) = unsaved().next().filter(|_| !invocation.is_interactive()) {
            let command = format!("pulse insights --save {}", insight.facts.id);
            page.next("Save a fix as a finding with", command);
        }
    })?;
    for Insight { facts, .. } in unsaved().take(MAX_SAVE_QUESTIONS) {
        if invocation.confirm(&format!("Save {} and its fix as a finding?", facts.id), false)? {
            save(&pulse, &facts.id, invocation)?;
        }
    }
    Ok(Exit::Success)
}

fn show(page: &mut Page, Insight { facts, finding }: &Insight, now: Timestamp) {
    let state = if facts.resolved { good("✓ ") } else { bad("✗ ") };
    let summary = bold(facts.summary.as_ref().unwrap_or(&facts.command));
    page.clipped_line((state + accent(&facts.id) + " " + summary).on_one_line());

    let runs = units::count(facts.runs, "run");
    let rate = format!("{} of {runs} ({:.0}%)", facts.count, facts.failure_rate * 100.0);
    let place = facts.place.as_ref().map(|place| {
        let line = place.line.map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}:{}{line}", place.repo, place.path)
    });
    let to_green = facts
        .time_to_green_ms
        .map(|time| format!("{} (median of {})", time::duration(time), facts.fixes));
    let files: Vec<_> =
        facts.fix_files.iter().map(|file| format!("{}:{}", file.repo, file.path)).collect();
    let fields = [
        ("  command", Some(format!("{} (in {})", facts.command, facts.repo))),
        ("  where", place),
        ("  failed", Some(format!("{rate}, last {}", units::ago(facts.last_at, now)))),
        ("  to green", to_green),
        ("  fixed in", Some(files.join(", ")).filter(|files| !files.is_empty())),
        ("  finding", finding.clone()),
    ];
    page.fields(fields.into_iter().filter_map(|(label, value)| Some((label, Text::from(value?)))));
    page.gap();
}

fn save(pulse: &Pulse, id: &str, invocation: &Invocation) -> Result<Exit> {
    let record = pulse.activity().save_insight(id)?;
    invocation.print(&record, |page| {
        page.done(format!("Saved the finding {}", record.id));
        page.next("Say what the cause was with", format!("pulse knowledge edit {}", record.id));
    })
}
