//! Renders knowledge records for the terminal.

use pulse_base::Result;
use pulse_store::Record;
use pulse_store::knowledge::{Anchor, AnchorState, CodeChange, Origin, Review, Status};

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bad, bold, dim, good, place, warning};

pub(super) fn table(page: &mut Page, records: &[Record]) {
    if records.is_empty() {
        return page
            .next("No records. Add one with", "pulse knowledge add --type fact --title TITLE");
    }
    let rows = records.iter().map(|record| {
        let outdated = record.anchor_state().filter(|state| state.is_outdated());
        let outdated = outdated.map(|it| Text::from(", ") + state(it)).unwrap_or_default();
        let (kind, title) = (record.kind.as_str().into(), Text::from(&record.title));
        [accent(&record.id), kind, status(record) + outdated, scope(record), title]
    });
    page.table(["id", "type", "status", "scope", "title"], rows);
    if records.iter().any(Record::is_outdated) {
        page.gap();
        page.next("See what changed with", "pulse knowledge show ID");
    }
}

pub(super) fn with_evidence(page: &mut Page, review: &Review) {
    whole(page, &review.record);
    evidence(page, review);
}

pub(super) fn evidence(page: &mut Page, review: &Review) {
    review.changes.iter().for_each(|change| code_change(page, change));
    if let Some(other) = &review.duplicate_of {
        page.gap();
        page.line(warning("Nearly the same as ") + accent(&other.id) + ": " + bold(&other.title));
        page.line(dim(&other.body));
    }
}

fn code_change(page: &mut Page, change: &CodeChange) {
    page.gap();
    let Some(diff) = &change.diff else {
        let cause = "was verified in a version that is not in this branch's recent history";
        return page.line(bold(&change.anchor) + " " + cause);
    };
    page.line(bold(&change.anchor) + " has changed since it was verified");
    if change.uncommitted {
        page.line(dim("  in changes that are not committed"));
    }
    for commit in &change.commits {
        let by = dim(format!(" ({}, {})", commit.author, commit.date));
        page.line(dim("  in ") + accent(format!("{:.10} ", commit.id)) + &commit.subject + by);
    }
    for line in diff.lines() {
        page.line(match line.chars().next() {
            Some('+') => good(line),
            Some('-') => bad(line),
            _ => dim(line),
        });
    }
}

fn whole(page: &mut Page, record: &Record) {
    page.line(bold(&record.title));
    let mut fields = vec![
        ("id", accent(&record.id)),
        ("type", record.kind.as_str().into()),
        ("status", status(record)),
        ("scope", scope(record)),
    ];
    fields.extend((!record.tags.is_empty()).then(|| ("tags", record.tags.join(", ").into())));
    fields.extend((!record.paths.is_empty()).then(|| ("paths", record.paths.join(", ").into())));
    fields.extend(record.anchors.iter().map(|it| ("anchor", anchor(it))));
    fields.extend(record.origin.iter().map(|it| ("origin", origin(it).into())));
    fields.push(("file", place(record.file.to_string_lossy(), &record.file)));
    page.fields(fields);
    page.gap();
    page.line(&record.body);
}

pub(super) fn report(verb: &str, record: &Record, invocation: &Invocation) -> Result<Exit> {
    let verb = Text::from(format!("{verb} {} {} ", record.status, record.kind));
    invocation.print(record, |page| {
        page.done(verb + accent(&record.id) + " of " + scope(record) + ": " + bold(&record.title));
        for outdated in record.anchors.iter().filter(|it| it.state.is_outdated()) {
            page.line(Text::from("  ") + anchor(outdated));
        }
    })
}

pub(super) fn anchor(anchor: &Anchor) -> Text {
    let renamed = anchor.renamed_from.as_ref().map(|old| dim(format!(" (was {old})")));
    Text::from(format!("{anchor} ")) + state(anchor.state) + renamed.unwrap_or_default()
}

fn state(state: AnchorState) -> Text {
    match state {
        AnchorState::Fresh => good(state.as_str()),
        AnchorState::Unknown => dim(state.as_str()),
        AnchorState::Changed => warning(state.as_str()),
        AnchorState::Missing => bad(state.as_str()),
    }
}

fn status(record: &Record) -> Text {
    match record.status {
        Status::Confirmed => record.status.as_str().into(),
        Status::Provisional => warning(record.status.as_str()),
        Status::Superseded => dim(record.status.as_str()),
    }
}

fn scope(record: &Record) -> Text {
    record.repo.as_ref().map_or_else(|| dim("project"), Text::from)
}

fn origin(origin: &Origin) -> String {
    let source = match (&origin.agent, &origin.repo, &origin.path) {
        _ if let Some(evidence) = &origin.evidence => format!("from {evidence}, suggested"),
        (Some(agent), ..) => format!("proposed by {agent}"),
        (_, Some(repo), Some(path)) => format!("imported from {repo}:{path}"),
        (_, None, Some(path)) => format!("imported from {path}"),
        (.., None) => "imported".to_owned(),
    };
    origin.at.map_or(source.clone(), |at| format!("{source} on {}", at.strftime("%Y-%m-%d")))
}
