//! `pulse setup`: the short way in. Each step is safe to repeat.

use std::path::PathBuf;

use clap::Args;
use pulse_base::Result;
use pulse_context::{Budget, FRAME_END, FRAME_START, IndexReport, IndexRequest, Map, Pulse};
use pulse_integrations::{Mode, Outcome, Runtime, Scope, State, Target};
use pulse_store::{Relationship, Repo, RepoName};
use serde::Serialize;

use super::registration::register;
use crate::commands::{links, semantic};
use crate::invocation::{Exit, Invocation};
use crate::terminal::units::count;
use crate::terminal::{Page, Text, bold, dim, warning};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Repositories, or folders that hold them; the working directory by default
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Keep the project's files here, or adopt the project that a teammate keeps here
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Connect the agents that are found, without asking
    #[arg(long, short)]
    yes: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    #[serde(flatten)]
    index: IndexReport,
    /// The project's repositories that are not on this machine.
    to_clone: Vec<Repo>,
    /// Relationships that were found in the code, and wait to be confirmed.
    suggested: Vec<Relationship>,
    connected: Vec<Outcome>,
    /// Agents on this machine that were left unconnected.
    unconnected: Vec<&'static str>,
    map: Map,
}

pub(super) fn run(arguments: &Arguments, invocation: &Invocation) -> Result<Exit> {
    let home = invocation.home()?;
    let registered = register(
        &home,
        &arguments.folders,
        invocation.project.as_deref(),
        arguments.directory.as_deref(),
    )?;
    let id = registered.project.id();
    let pulse = Pulse::at(home.locate_work(invocation.env.cwd(), Some(id.as_str()), None)?)?;

    semantic::offer(invocation)?;
    let progress = invocation.progress(format!("Indexing {id}"));
    // Before the index, which would otherwise look for the same links itself.
    let suggested = pulse.workspace()?.discover()?;
    let mut index = pulse
        .index(IndexRequest::default(), &|step, done, total| progress.step(step, done, total))?;
    drop(progress);
    // These have a list of their own.
    let unbound = |repo: &Repo| pulse.project().existing_path_of(&repo.name).err();
    let listed: Vec<_> = registered.to_clone.iter().filter_map(unbound).collect();
    index.report.warnings.retain(|warning| !listed.iter().any(|it| it.to_string() == *warning));
    index.report.warnings.extend(registered.warnings);

    let suggested = links::offer_suggestions(suggested, pulse.project(), invocation)?;
    let map = pulse.map(Budget::UNLIMITED)?;
    let mut report = Report {
        index,
        to_clone: registered.to_clone,
        suggested,
        connected: Vec::new(),
        unconnected: Vec::new(),
        map,
    };
    for runtime in Runtime::all().iter().filter(|runtime| runtime.is_present(&invocation.env)) {
        offer(runtime, &pulse, arguments.yes, invocation, &mut report)?;
    }
    invocation.show_warnings(&report.index.report.warnings);
    invocation.print(&report, |page| show(page, &report))
}

/// One agent's broken settings keep neither the others nor the rest of the set-up from working.
fn offer(
    runtime: &'static Runtime,
    pulse: &Pulse,
    yes: bool,
    invocation: &Invocation,
    report: &mut Report,
) -> Result<()> {
    let project = pulse.project();
    let present = |name: &RepoName| project.existing_path_of(name).ok();
    let mut places: Vec<_> = match runtime.default_scope() {
        Scope::User => vec![None],
        Scope::Local => {
            project.repos().iter().filter_map(|repo| present(&repo.name)).map(Some).collect()
        }
    };
    let connections = pulse_integrations::connections(pulse.home())?;
    let working = || {
        connections
            .iter()
            .filter(|known| known.runtime == runtime.name && known.state == State::Connected)
    };
    places.retain(|place| {
        !working().any(|known| known.scope == Scope::User || known.path.as_deref() == *place)
    });
    if places.is_empty() {
        return Ok(());
    }
    if !yes && !invocation.confirm(&format!("Connect {}?", runtime.title), true)? {
        report.unconnected.push(runtime.name);
        return Ok(());
    }
    for repo in places {
        match pulse_integrations::connect(
            pulse.home(),
            Target { runtime, repo, allow_tools: false },
            Mode::default(),
        ) {
            Ok(outcome) => report.connected.push(outcome),
            Err(cause) => {
                report.index.report.warnings.push(cause.within(runtime.title).to_string())
            }
        }
    }
    Ok(())
}

fn show(page: &mut Page, report: &Report) {
    let repos = &report.index.report.repos;
    let files: usize = repos.iter().map(|repo| repo.files).sum();
    let indexed =
        format!("Indexed {} of {} as ", count(files, "file"), count(repos.len(), "repository"));
    page.done(Text::from(indexed) + bold(report.index.project.as_str()));
    for outcomes in report.connected.chunk_by(|one, next| one.runtime == next.runtime) {
        page.done(Text::from("Connected ") + bold(&outcomes[0].runtime));
        outcomes[0].to_do.iter().for_each(|step| page.line(warning(format!("  {step}"))));
    }

    if !report.to_clone.is_empty() {
        page.heading("Still to clone");
        let remote = |repo: &Repo| dim(repo.remote.as_deref().unwrap_or("no remote is recorded"));
        page.columns(report.to_clone.iter().map(|repo| [repo.name.as_str().into(), remote(repo)]));
        page.next("Once they are here, run", "pulse setup DIR…");
    }
    page.heading("Each session will start with this map");
    page.line(report.map.text.trim_start_matches(FRAME_START).trim_end_matches(FRAME_END).trim());

    page.gap();
    if !report.suggested.is_empty() {
        let found = count(report.suggested.len(), "suggested relationship");
        page.next(&format!("Review {found} with"), "pulse relationship discover");
    }
    for runtime in &report.unconnected {
        page.next(
            "Connect it later with",
            format!("pulse integration install {runtime} --all-repos"),
        );
    }
    page.next("See what a prompt would get with", "pulse context resolve \"…\" --explain");
}
