//! `pulse knowledge check`.

use std::path::PathBuf;

use clap::Args;
use pulse_base::units::count;
use pulse_base::{Code, Result};
use pulse_integrations::setup::TemporaryProject;
use pulse_store::knowledge::{AnchorState, CheckOptions, CheckReport};
use pulse_store::{Location, Project};

use super::view;
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bad, bold, dim};

#[derive(Args)]
pub(crate) struct Check {
    /// Also exit 1 if any anchor cannot be checked
    #[arg(long)]
    strict: bool,
    /// Check only what has changed since this branch left REV
    #[arg(long, value_name = "REV")]
    diff: Option<String>,
    /// Check the project in this directory against the clones here, without setting it up
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
}

pub(super) fn run(
    Check { strict, diff, directory }: Check,
    invocation: &Invocation,
) -> Result<Exit> {
    let check = |location: &Location| {
        let report = location.check_knowledge(&CheckOptions { strict, diff })?;
        invocation.print(&report, |page| render(page, &report, &location.project))?;
        Ok(Exit::success_if(report.passed))
    };
    let registered = invocation.location();
    let is_not_set_up = invocation.home().is_err()
        || registered
            .as_ref()
            .is_err_and(|it| matches!(it.code, Code::NoProject | Code::UnknownProject));
    if directory.is_some() || is_not_set_up {
        let (env, selection) = (&invocation.env, invocation.selection());
        if let Some(temporary) = TemporaryProject::open(env, directory.as_deref(), &selection)? {
            return check(&temporary.location);
        }
    }
    check(&registered?)
}

fn render(page: &mut Page, report: &CheckReport, project: &Project) {
    for record in report.outdated.iter().chain(&report.unknown) {
        page.line(accent(&record.id) + "  " + bold(&record.title));
        for anchor in record.anchors.iter().filter(|anchor| anchor.state != AnchorState::Fresh) {
            let reason = match (anchor.state, project.existing_path_of(&anchor.repo)) {
                (AnchorState::Unknown, Err(absent)) => format!(": {}", absent.message),
                (AnchorState::Unknown, Ok(_)) => ": it has never been verified".to_owned(),
                _ => String::new(),
            };
            page.line(Text::from("  ") + view::anchor(anchor) + dim(reason));
        }
    }
    report.problems.iter().for_each(|problem| page.line(bad("✗ ") + problem));
    page.gap();
    if report.passed {
        return page.done(summary(report));
    }
    page.line(bad("✗ ") + summary(report));
    if !report.outdated.is_empty() {
        page.next("Go through them with", "pulse knowledge review");
    }
    let mut anchors = report.unknown.iter().flat_map(|record| &record.anchors);
    if let Some(absent) = anchors.find(|it| project.existing_path_of(&it.repo).is_err()) {
        let bind = format!("pulse repo edit {} --path DIR", absent.repo);
        page.next("Clone it beside the others, or bind a clone with", bind);
    }
}

fn summary(report: &CheckReport) -> String {
    let records = |number| count(number, "anchored record");
    let (outdated, unknown) = (report.outdated.len(), report.unknown.len());
    let mut parts = match (report.nothing_checked, outdated) {
        (true, _) => vec![format!("Nothing could be checked, of {}", records(report.checked))],
        (false, 0) => {
            vec![format!("Checked {}; none is out of date", records(report.checked - unknown))]
        }
        (false, _) => {
            vec![format!("Checked {}; {outdated} out of date", records(report.checked - unknown))]
        }
    };
    if unknown > 0 && !report.nothing_checked {
        parts.push(format!("{unknown} more could not be fully checked"));
    }
    if !report.problems.is_empty() {
        parts.push(format!("{} could not be read", count(report.problems.len(), "file")));
    }
    if report.outside_diff > 0 {
        parts.push(format!("{} outside the diff", report.outside_diff));
    }
    parts.join("; ")
}
