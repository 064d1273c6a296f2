//! `pulse uninstall`.

use std::path::PathBuf;

use clap::Args;
use pulse_base::Result;
use pulse_integrations::{Mode, Outcome};
use pulse_store::{Home, ProjectId};
use pulse_watch::Instance;
use serde::Serialize;

use super::integration::show_removal;
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, bad, dim};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Show what would be removed, and remove nothing
    #[arg(long)]
    dry_run: bool,
    /// Also remove entries that someone has changed since
    #[arg(long)]
    force: bool,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    dry_run: bool,
    removed: Vec<Outcome>,
    /// Why some connections are still there.
    problems: Vec<String>,
    /// The projects whose watchers were stopped.
    watchers: Vec<ProjectId>,
    executable: Option<PathBuf>,
    /// The home, with its projects and knowledge.
    kept: PathBuf,
}

pub(super) fn run(arguments: &Arguments, invocation: &Invocation) -> Result<Exit> {
    let home = invocation.home()?;
    home.check_version()?;
    let mode = Mode { dry_run: arguments.dry_run, force: arguments.force };
    let mut report =
        Report { dry_run: mode.dry_run, kept: home.root().into(), ..Report::default() };
    for connection in pulse_integrations::connections(&home)? {
        match pulse_integrations::disconnect(&home, &connection, mode) {
            Ok(outcome) => report.removed.push(outcome),
            Err(error) => report.problems.push(error.to_string()),
        }
    }
    report.watchers = stop_watchers(&home, mode)?;
    // An entry that is still there still calls it.
    if report.problems.is_empty() {
        report.executable = pulse_integrations::remove_executable(&home, mode)?;
    }
    invocation.print(&report, |page| show(page, &report))?;
    Ok(Exit::success_if(report.problems.is_empty()))
}

/// A watcher would outlive the program that it starts its workers from.
fn stop_watchers(home: &Home, mode: Mode) -> Result<Vec<ProjectId>> {
    let mut watched = Vec::new();
    for (project, _) in home.projects()? {
        let watcher = Instance::of(home, &project);
        if watcher.status()?.is_some() && (mode.dry_run || watcher.stop()?) {
            watched.push(project);
        }
    }
    Ok(watched)
}

fn show(page: &mut Page, report: &Report) {
    report.removed.iter().for_each(|outcome| show_removal(page, outcome));
    for project in &report.watchers {
        match report.dry_run {
            true => page.line(format!("Would stop watching {project}")),
            false => page.done(format!("Stopped watching {project}")),
        }
    }
    report.problems.iter().for_each(|problem| page.line(bad("✗ ") + problem));
    match &report.executable {
        Some(path) if report.dry_run => page.line(format!("Would remove {}", path.display())),
        Some(path) => page.done(format!("Removed {}", path.display())),
        None if report.removed.is_empty()
            && report.watchers.is_empty()
            && report.problems.is_empty() =>
        {
            page.line("Pulse has nothing installed.");
        }
        None => {}
    }
    page.line(dim(format!("Projects, knowledge and backups stay in {}", report.kept.display())));
}
