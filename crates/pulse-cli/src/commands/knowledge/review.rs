//! `pulse knowledge check` and `pulse knowledge review`

use std::io;

use pulse_base::units::count;
use pulse_base::{Explain, Result};
use pulse_store::knowledge::{AnchorState, Changes, CheckReport, Status};
use pulse_store::{Location, Record};

use super::{editor, view};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{self, Page, Text, accent, bad, bold, dim};

#[derive(Clone, Copy)]
enum Choice {
    Confirm,
    Edit,
    Supersede,
    Drop,
    Next,
    Quit,
}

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
        return invocation.print(&queue, |page| page.done("Nothing to review"));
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
        invocation
            .print(&(), |page| page.line(dim(format!("\n── {number} of {} ──", queue.len()))))?;
        if let Choice::Quit = review_record(record.clone(), location, invocation)? {
            break;
        }
    }
    Ok(Exit::Success)
}

/// Shows one record and asks about it until it is dealt with.
fn review_record(
    mut record: Record,
    location: &Location,
    invocation: &Invocation,
) -> Result<Choice> {
    let id = record.id.clone();
    loop {
        invocation.print(&record, |page| view::whole(page, &record))?;
        let choice = ask()?;
        let outcome = match choice {
            Choice::Next | Choice::Quit => return Ok(choice),
            Choice::Edit => editor::revise(&record, location, invocation).map(|it| ("Updated", it)),
            Choice::Drop => location.project.knowledge().remove(&id).map(|it| ("Dropped", it)),
            Choice::Confirm => location.confirm_knowledge(&id).map(|it| ("Kept as", it)),
            Choice::Supersede => {
                let changes = Changes { status: Some(Status::Superseded), ..Changes::default() };
                location.edit_knowledge(&id, changes).map(|it| ("Kept as", it))
            }
        };
        match (outcome, choice) {
            (Ok((_, edited)), Choice::Edit) => record = edited,
            (Ok((verb, record)), _) => {
                return view::report(verb, &record, invocation).map(|_| choice);
            }
            (Err(problem), _) => invocation.warn(problem),
        }
    }
}

fn ask() -> Result<Choice> {
    let question = bold("\n[c]onfirm, [e]dit, [s]upersede, [d]rop, [n]ext or [q]uit? ");
    loop {
        terminal::write_stderr(&question.render(console::colors_enabled_stderr()));
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer).cannot("read the answer")? == 0 {
            return Ok(Choice::Quit);
        }
        return Ok(match answer.trim().to_lowercase().as_str() {
            "c" | "confirm" => Choice::Confirm,
            "e" | "edit" => Choice::Edit,
            "s" | "supersede" => Choice::Supersede,
            "d" | "drop" => Choice::Drop,
            "n" | "next" | "skip" | "" => Choice::Next,
            "q" | "quit" => Choice::Quit,
            _ => continue,
        });
    }
}
