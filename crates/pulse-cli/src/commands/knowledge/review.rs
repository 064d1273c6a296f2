//! `pulse knowledge check` and `pulse knowledge review`.

use std::ops::ControlFlow;

use pulse_base::Result;
use pulse_base::units::count;
use pulse_store::knowledge::{AnchorState, Changes, CheckReport, Status};
use pulse_store::{Location, Record};

use super::{editor, view};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{self, Page, Text, accent, bad, bold, dim};

const CHOICES: &str = "\n[c]onfirm, [e]dit, [s]upersede, [d]rop, [n]ext or [q]uit? ";

pub(super) fn check(location: &Location, invocation: &Invocation) -> Result<Exit> {
    let report = location.check_knowledge()?;
    invocation.print(&report, |page| render_check(page, &report))?;
    Ok(Exit::success_if(report.outdated.is_empty() && report.problems.is_empty()))
}

fn render_check(page: &mut Page, report: &CheckReport) {
    for record in report.outdated.iter().chain(&report.unknown) {
        page.line(accent(&record.id) + "  " + bold(&record.title));
        for anchor in record.anchors.iter().filter(|anchor| anchor.state != AnchorState::Fresh) {
            page.line(Text::from("  ") + view::anchor(anchor));
        }
    }
    report.problems.iter().for_each(|problem| page.line(bad("✗ ") + problem));
    page.gap();
    let checked = count(report.checked, "anchored record");
    if report.outdated.is_empty() {
        return page.done(format!("Checked {checked}; none is out of date"));
    }
    page.line(bad("✗ ") + format!("Checked {checked}; {} out of date", report.outdated.len()));
    page.next("Go through them with", "pulse knowledge review");
}

pub(super) fn review(location: &Location, invocation: &Invocation) -> Result<Exit> {
    let queue = location.knowledge_to_review()?;
    if queue.is_empty() {
        return invocation.done(&queue, "Nothing to review");
    }
    if !invocation.is_interactive() {
        return invocation.print(&queue, |page| {
            view::table(page, &queue);
            page.next(
                "In a terminal this asks about each. In a script, use",
                "pulse knowledge edit|verify|remove ID",
            );
        });
    }
    for (record, number) in queue.iter().zip(1..) {
        terminal::print(|page| page.line(dim(format!("\n── {number} of {} ──", queue.len()))))?;
        if review_record(record.clone(), location, invocation)?.is_break() {
            break;
        }
    }
    Ok(Exit::Success)
}

/// Shows one record and asks about it until it is dealt with. Breaks if the user quits.
fn review_record(
    mut record: Record,
    location: &Location,
    invocation: &Invocation,
) -> Result<ControlFlow<()>> {
    let id = record.id.clone();
    terminal::print(|page| view::whole(page, &record))?;
    while let Some(answer) = terminal::ask(&bold(CHOICES))? {
        // An edit has no verb, because the record is then asked about again.
        let (verb, outcome) = match answer.as_str() {
            "c" | "confirm" => (Some("Kept as"), location.confirm_knowledge(&id)),
            "e" | "edit" => (None, editor::revise(&record, location, invocation)),
            "s" | "supersede" => {
                let changes = Changes { status: Some(Status::Superseded), ..Changes::default() };
                (Some("Kept as"), location.edit_knowledge(&id, changes))
            }
            "d" | "drop" => (Some("Dropped"), location.project.knowledge().remove(&id)),
            "n" | "next" | "skip" | "" => return Ok(ControlFlow::Continue(())),
            "q" | "quit" => break,
            _ => continue,
        };
        match (outcome, verb) {
            (Ok(edited), None) => record = edited,
            (Ok(record), Some(verb)) => {
                return view::report(verb, &record, invocation).map(|_| ControlFlow::Continue(()));
            }
            (Err(problem), _) => invocation.warn(problem),
        }
        terminal::print(|page| view::whole(page, &record))?;
    }
    Ok(ControlFlow::Break(()))
}
