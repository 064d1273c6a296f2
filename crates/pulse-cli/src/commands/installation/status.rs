//! `status` and `overview`: the state of the current project, or of every project.

use std::collections::BTreeSet;

use jiff::Timestamp;
use pulse_base::Result;
use pulse_base::units::{ago, count, number};
use pulse_context::SessionState;
use pulse_integrations::State;
use pulse_integrations::overview::{Overview, ProjectOverview, RepoOverview, Status, status_line};
use pulse_store::Presence;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, dim, warning};

pub(crate) fn status(invocation: &Invocation) -> Result<Exit> {
    let here = invocation.pulse_if_any()?.map(|pulse| pulse.project().id().clone());
    let status = Status::gather(&invocation.home()?, here)?;
    invocation.show_warnings(&status.overview.warnings);
    invocation.print(&status, |page| show(page, &status.overview, invocation.env.now()))
}

pub(crate) fn line(invocation: &Invocation) -> Result<Exit> {
    let line = status_line(&invocation.env, &invocation.selection());
    invocation.print(&serde_json::json!({"line": line}), |page| page.line(line.as_str()))
}

pub(crate) fn overview(invocation: &Invocation) -> Result<Exit> {
    let overview = Overview::gather(&invocation.home()?, None)?;
    invocation.show_warnings(&overview.warnings);
    invocation.print(&overview, |page| show(page, &overview, invocation.env.now()))
}

fn show(page: &mut Page, overview: &Overview, now: Timestamp) {
    for project in &overview.projects {
        page.heading(&project.name);
        page.table(["repository", "language", "files", "path"], project.repos.iter().map(repo_row));
        page.gap();
        page.fields([
            ("Index", index_state(project, now)),
            ("Sessions", sessions(project)),
            ("Last delivery", last_delivery(project, now)),
            ("Transcript", project.transcript.to_string().into()),
        ]);
        if let Some(waiting) = project.to_review.describe() {
            page.gap();
            page.next(&format!("{waiting}:"), "pulse knowledge review");
        }
    }
    page.heading(format!("Pulse {}", overview.version));
    let semantic = overview.semantic.problem.as_ref().map_or_else(|| "ready".into(), dim);
    page.fields([
        ("Home", overview.home.display().to_string().into()),
        ("Agents", agents(overview)),
        ("Semantic", semantic),
    ]);
    if overview.paused {
        page.gap();
        let undo = dim(" Undo that with ") + accent("pulse resume");
        page.line(warning("Hooks and refreshes are off.") + undo);
    }
    if overview.projects.is_empty() {
        page.gap();
        page.next("There is no project yet. Start with", "pulse setup");
    }
}

fn repo_row(repo: &RepoOverview) -> [Text; 4] {
    let path = repo.path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
    let place = match repo.presence {
        Presence::Present => path.into(),
        Presence::Missing => warning(format!("no longer at {path}")),
        Presence::Unbound => warning("not on this machine"),
    };
    let language = repo.index.as_ref().and_then(|index| index.language.as_deref());
    let files = repo.index.as_ref().map_or_else(|| dim("-"), |index| number(index.files).into());
    [accent(repo.repo.name.as_str()), language.map_or_else(|| dim("-"), Text::from), files, place]
}

fn index_state(project: &ProjectOverview, now: Timestamp) -> Text {
    let index = &project.index;
    match (&index.problem, index.checked_at) {
        (Some(problem), _) => warning(problem),
        (None, None) => warning("not built; run `pulse index`"),
        (None, Some(time)) => {
            let records = count(index.knowledge, "knowledge record");
            format!("checked {}, with {records}", ago(time, now)).into()
        }
    }
}

fn sessions(project: &ProjectOverview) -> Text {
    let in_state = |state| project.sessions.iter().filter(move |session| session.state == state);
    let runtimes = in_state(SessionState::Active).map(|session| session.runtime.as_str());
    let text = match runtimes.clone().count() {
        0 => dim("none active"),
        active => format!("{active} active ({})", distinct(runtimes)).into(),
    };
    match in_state(SessionState::Stale).count() {
        0 => text,
        stale => text + dim(format!(", {stale} stale")),
    }
}

fn last_delivery(project: &ProjectOverview, now: Timestamp) -> Text {
    let Some(last) = &project.last_delivery else { return dim("none yet") };
    format!("{} to {}, {}", count(last.bytes, "byte"), last.runtime, ago(last.at, now)).into()
}

fn agents(overview: &Overview) -> Text {
    if overview.integrations.is_empty() {
        return dim("none connected; run `pulse integration install claude`");
    }
    let needs_attention = overview.integrations.iter().any(|known| known.state != State::Connected);
    Text::from(distinct(overview.integrations.iter().map(|known| known.runtime.as_str())))
        + warning(if needs_attention { " (some need attention; run `pulse doctor`)" } else { "" })
}

/// "claude, codex": sorted, and each name once.
fn distinct<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(BTreeSet::from_iter(names)).join(", ")
}
