//! `pulse index`: bring the index up to date, or say why a file is in it or not.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use pulse_base::Result;
use pulse_base::units::{count, number};
use pulse_context::{IndexReport, IndexRequest};
use pulse_index::{Explanation, Kind, RepoReport};

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bold, dim};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Rebuild from scratch; searches use the old index until the new one is complete
    #[arg(long)]
    rebuild: bool,
    /// Index the text only, and embed nothing
    #[arg(long)]
    no_semantic: bool,
    /// Has no effect: indexing is always safe while sessions are running
    #[arg(long)]
    force: bool,
    /// Say why this file is in the index or left out, and index nothing
    #[arg(long, value_name = "PATH", conflicts_with = "rebuild")]
    explain: Option<PathBuf>,
}

pub(crate) fn run(arguments: Arguments, invocation: &Invocation) -> Result<Exit> {
    let pulse = invocation.pulse()?;
    if let Some(path) = arguments.explain {
        let explained = pulse_context::explain_file(&pulse, &path)?;
        return invocation.print(&explained, |page| explain(&explained.explanation, page));
    }
    let request = IndexRequest { rebuild: arguments.rebuild, lexical: arguments.no_semantic };
    let progress = invocation.progress(format!("Indexing {}", pulse.project().id()));
    let indexed =
        pulse.indexer().update(request, &|step, done, total| progress.step(step, done, total))?;
    drop(progress);
    invocation.show_warnings(&indexed.report.warnings);
    invocation.print(&indexed, |page| render(&indexed, page))
}

fn render(indexed: &IndexReport, page: &mut Page) {
    let repos = &indexed.report.repos;
    if !repos.is_empty() {
        page.table(["repository", "files", "chunks", "changes"], repos.iter().map(row));
        page.gap();
    }
    let skipping: Vec<_> = repos.iter().filter(|repo| !repo.skipped.is_empty()).collect();
    if !skipping.is_empty() {
        page.heading("Left out");
        page.columns(skipping.into_iter().map(|repo| [accent(&repo.name), left_out(repo)]));
        page.gap();
    }

    let mut totals = vec![count(repos.iter().map(|repo| repo.files).sum::<usize>(), "file")];
    let worktrees: usize = repos.iter().map(|repo| repo.worktrees).sum();
    let others = [(worktrees, "worktree"), (indexed.report.knowledge, "knowledge record")];
    totals.extend(others.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| count(n, noun)));
    let embedded = match indexed.embedded {
        0 => String::new(),
        texts => format!(", and embedded {}", count(texts, "text")),
    };
    let seconds = Duration::from_millis(indexed.elapsed_ms).as_secs_f32();
    page.done(
        Text::from(format!("Indexed {}{embedded}", totals.join(", ")))
            + dim(format!(" ({seconds:.2} s)")),
    );
    if repos.is_empty() {
        page.next("Add a repository with", "pulse repo add PATH");
    }
}

fn row(repo: &RepoReport) -> [Text; 4] {
    let changes = [(repo.added, "added"), (repo.changed, "changed"), (repo.removed, "removed")];
    let changes = tally(changes.into_iter().filter(|(files, _)| *files > 0));
    let changes = if changes.is_empty() { dim("none") } else { changes.into() };
    [accent(&repo.name), number(repo.files).into(), number(repo.chunks).into(), changes]
}

fn left_out(repo: &RepoReport) -> Text {
    dim(tally(repo.skipped.iter().map(|(reason, files)| (*files, reason))))
}

fn tally(counts: impl Iterator<Item = (usize, impl std::fmt::Display)>) -> String {
    counts.map(|(n, what)| format!("{} {what}", number(n))).collect::<Vec<_>>().join(", ")
}

fn explain(explanation: &Explanation, page: &mut Page) {
    let Explanation { path, kind, chunks, reason, rule, hint, .. } = explanation;
    let Some(reason) = reason else {
        let kind = match kind {
            Some(Kind::Doc) => "a doc",
            Some(Kind::Config) => "configuration",
            _ => "source",
        };
        return page
            .done(bold(path) + format!(" is included as {kind}, in {}", count(*chunks, "chunk")));
    };
    page.line(bold(path) + format!(" is left out: {reason}"));
    let details = [("rule", rule), ("hint", hint)];
    page.columns(
        details.into_iter().filter_map(|(label, text)| Some([dim(label), text.clone()?.into()])),
    );
}
