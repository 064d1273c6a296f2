//! `pulse uninstall`.

use clap::Args;
use pulse_base::Result;
use pulse_integrations::Mode;
use pulse_integrations::uninstall::{self, Report};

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

pub(crate) fn run(arguments: &Arguments, invocation: &Invocation) -> Result<Exit> {
    let mode = Mode { dry_run: arguments.dry_run, force: arguments.force };
    let report = uninstall::everything(&invocation.home()?, mode)?;
    invocation.print(&report, |page| show(page, &report))?;
    Ok(Exit::success_if(report.problems.is_empty()))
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
