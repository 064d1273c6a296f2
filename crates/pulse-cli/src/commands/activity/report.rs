//! `pulse report`, for the terminal or as Markdown.

use std::collections::BTreeMap;

use clap::Args;
use pulse_activity::Insight;
use pulse_base::{Result, units};
use pulse_context::activity::{Period, RepoWork, Report};

use super::time;
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bad, bold, dim, good};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const COLUMNS: [&str; 7] =
    ["Repository", "Commits", "Files", "Lines", "Commands", "Failures", "Fixed"];
const MAX_COMMITS_SHOWN: usize = 20;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Start of the period: today, yesterday, a span such as 3h or 7d, or a date
    #[arg(long, value_name = "WHEN", default_value = "today")]
    since: String,
    /// Write Markdown, to paste into a note or a stand-up
    #[arg(long)]
    markdown: bool,
    /// Count everyone's commits, not only those with your git address
    #[arg(long)]
    all_authors: bool,
}

pub(crate) fn run(arguments: &Arguments, invocation: &Invocation) -> Result<Exit> {
    let pulse = invocation.pulse()?;
    let since = pulse_activity::parse_since(&arguments.since, pulse.env().now())?;
    let report = pulse.activity().report(since, arguments.all_authors)?;
    let show = if arguments.markdown { as_markdown } else { for_terminal };
    invocation.print(&report, |page| show(page, &report))
}

fn for_terminal(page: &mut Page, report: &Report) {
    page.line(bold(&report.project) + dim(format!("  {}", date_range(report))));
    page.gap();
    let chart = |label: &str, count: fn(&Period) -> usize, style: fn(String) -> Text| {
        let counts: Vec<_> = report.timeline.iter().map(count).collect();
        [dim(label), style(sparkline(&counts)), units::number(counts.iter().sum::<usize>()).into()]
    };
    page.columns([
        chart("commits", |period| period.commits, good),
        chart("saves", |period| period.saves, accent),
        chart("commands", |period| period.commands, accent),
        chart("failed", |period| period.failures, bad),
    ]);
    page.gap();
    page.table(COLUMNS, report.repos.iter().map(|repo| cells(repo).map(Text::from)));

    for repo in report.repos.iter().filter(|repo| !repo.commits.is_empty()) {
        page.heading(format!("Commits in {}", repo.name));
        let (shown, rest) = repo.commits.split_at(repo.commits.len().min(MAX_COMMITS_SHOWN));
        page.columns(shown.iter().map(|commit| [dim(&commit.hash), Text::from(&commit.subject)]));
        if !rest.is_empty() {
            page.line(dim(format!("and {} more", rest.len())));
        }
    }
    if !report.failures.is_empty() {
        page.heading("Failures");
        page.columns(report.failures.iter().map(|failure| {
            let style = if failure.resolved { good } else { bad };
            let times = dim(format!("{}×", failure.count));
            [style(outcome(failure)), accent(&failure.repo), times, what_failed(failure).into()]
        }));
    }
    if let Some(sessions) = sessions(report) {
        page.heading("Agent sessions");
        page.line(sessions);
    }
}

fn as_markdown(page: &mut Page, report: &Report) {
    page.line(format!("# {}: {}\n", escaped(report.project.as_str()), date_range(report)));
    page.line(format!("| {} |\n|{}", COLUMNS.join(" | "), "---|".repeat(COLUMNS.len())));
    for repo in &report.repos {
        page.line(format!("| {} |", cells(repo).map(|cell| escaped(&cell)).join(" | ")));
    }
    for repo in report.repos.iter().filter(|repo| !repo.commits.is_empty()) {
        page.line(format!("\n## Commits in {}\n", escaped(repo.name.as_str())));
        for commit in &repo.commits {
            page.line(format!("- `{}` {}", commit.hash, escaped(&commit.subject)));
        }
    }
    if !report.failures.is_empty() {
        page.line("\n## Failures\n");
        for failure @ Insight { repo, count, .. } in &report.failures {
            let text = format!("{repo}: {} ({count}×, {})", what_failed(failure), outcome(failure));
            page.line(format!("- {}", escaped(&text)));
        }
    }
    if let Some(sessions) = sessions(report) {
        page.line(format!("\n## Agent sessions\n\n{}", escaped(&sessions)));
    }
}

fn date_range(report: &Report) -> String {
    format!("{} to {}", time::local(report.since), time::local(report.until))
}

/// One for each of [`COLUMNS`].
fn cells(repo: &RepoWork) -> [String; 7] {
    [
        repo.name.to_string(),
        units::number(repo.commits.len()),
        units::number(repo.files.len()),
        format!("+{} -{}", units::number(repo.insertions), units::number(repo.deletions)),
        units::number(repo.commands),
        units::number(repo.failures_met),
        units::number(repo.failures_fixed),
    ]
}

fn what_failed(failure: &Insight) -> &str {
    failure.summary.as_ref().unwrap_or(&failure.command)
}

fn outcome(failure: &Insight) -> String {
    match failure.time_to_green_ms.filter(|_| failure.resolved) {
        Some(time) => format!("fixed in {}", time::duration(time)),
        None => "open".to_owned(),
    }
}

/// "2 with claude, 1 with codex".
fn sessions(report: &Report) -> Option<String> {
    let mut counts = BTreeMap::new();
    for session in &report.sessions {
        *counts.entry(&session.runtime).or_insert(0) += 1;
    }
    let parts: Vec<_> =
        counts.iter().map(|(runtime, count)| format!("{count} with {runtime}")).collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn sparkline(counts: &[usize]) -> String {
    let most = counts.iter().copied().max().unwrap_or(0);
    let bar = |&count: &usize| {
        if count == 0 { '·' } else { BARS[(count * BARS.len()).div_ceil(most) - 1] }
    };
    counts.iter().map(bar).collect()
}

/// Escapes Markdown in a commit subject or an error message.
fn escaped(text: &str) -> String {
    let escape = |character| match character {
        '\n' => " ".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '&' | '~' => {
            format!("\\{character}")
        }
        _ => character.to_string(),
    };
    text.chars().map(escape).collect()
}
