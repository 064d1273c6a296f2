//! `pulse knowledge review`.

use std::ops::ControlFlow;

use pulse_base::Result;
use pulse_store::knowledge::{Changes, Review, Status};
use pulse_store::{Location, Record};

use super::{editor, view};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{self, Page, accent, bold, dim};

pub(super) fn review(location: &Location, invocation: &Invocation) -> Result<Exit> {
    invocation.warn_each(&location.project.knowledge().list()?.problems);
    let queue = location.knowledge_to_review()?;
    if queue.is_empty() {
        return invocation.done(&queue, "Nothing to review");
    }
    if !invocation.is_interactive() {
        return invocation.print(&queue, |page| render_queue(page, &queue));
    }
    let total = queue.len();
    for (review, number) in queue.into_iter().zip(1..) {
        terminal::print(|page| page.line(dim(format!("\n── {number} of {total} ──"))))?;
        // An earlier answer may have changed or removed the record that this one duplicates.
        let review = location.review_of(location.show_knowledge(&review.record.id)?)?;
        if ask_about(review, location, invocation)?.is_break() {
            break;
        }
    }
    Ok(Exit::Success)
}

fn render_queue(page: &mut Page, queue: &[Review]) {
    view::table(page, &queue.iter().map(|review| review.record.clone()).collect::<Vec<_>>());
    for review in queue.iter().filter(|it| !it.changes.is_empty() || it.duplicate_of.is_some()) {
        page.gap();
        page.line(accent(&review.record.id) + "  " + bold(&review.record.title));
        view::evidence(page, review);
    }
    page.gap();
    let commands = "pulse knowledge edit|verify|merge|remove ID";
    page.next("In a terminal this asks about each. In a script, use", commands);
}

/// Shows one record and asks about it until it is dealt with. Breaks if the user quits.
fn ask_about(
    mut review: Review,
    location: &Location,
    invocation: &Invocation,
) -> Result<ControlFlow<()>> {
    let id = review.record.id.clone();
    terminal::print(|page| view::with_evidence(page, &review))?;
    while let Some(answer) = terminal::ask(&bold(question(&review)))? {
        // An edit has no verb, because the record is then asked about again.
        let (verb, outcome) = match (answer.as_str(), &review.duplicate_of) {
            ("c" | "confirm", _) => (Some("Kept as"), confirm(&review, location)),
            ("e" | "edit", _) => (None, editor::revise(&review.record, location, invocation)),
            ("m" | "merge", Some(other)) => {
                (Some("Merged into"), location.merge_knowledge(&id, &other.id))
            }
            ("s" | "supersede", _) => {
                let changes = Changes { status: Some(Status::Superseded), ..Changes::default() };
                (Some("Kept as"), location.edit_knowledge(&id, changes))
            }
            ("d" | "drop", _) => (Some("Dropped"), location.project.knowledge().remove(&id)),
            ("n" | "next" | "skip" | "", _) => return Ok(ControlFlow::Continue(())),
            ("q" | "quit", _) => break,
            _ => continue,
        };
        match (outcome, verb) {
            (Ok(edited), None) => review = location.review_of(edited)?,
            (Ok(record), Some(verb)) => {
                return view::report(verb, &record, invocation).map(|_| ControlFlow::Continue(()));
            }
            (Err(problem), _) => invocation.warn(problem),
        }
        terminal::print(|page| view::with_evidence(page, &review))?;
    }
    Ok(ControlFlow::Break(()))
}

fn question(review: &Review) -> String {
    let merge = if review.duplicate_of.is_some() { "[m]erge, " } else { "" };
    format!("\n[c]onfirm, [e]dit, {merge}[s]upersede, [d]rop, [n]ext or [q]uit? ")
}

/// Confirming a near-duplicate keeps both records.
fn confirm(review: &Review, location: &Location) -> Result<Record> {
    let record = location.confirm_knowledge(&review.record.id)?;
    review.duplicate_of.iter().try_for_each(|other| location.keep_apart(&record.id, &other.id))?;
    Ok(record)
}
