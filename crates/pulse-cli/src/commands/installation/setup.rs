//! `pulse setup`.

use std::path::PathBuf;

use clap::Args;
use pulse_base::Result;
use pulse_base::units::count;
use pulse_context::{FRAME_END, FRAME_START};
use pulse_integrations::Adapter;
use pulse_integrations::setup::{Consent, Report, Setup};
use pulse_store::Repo;

use crate::commands::{links, semantic};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{self, Page, Text, bold, dim, warning};

const MAX_LISTED_FILES: usize = 12;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Repositories, or folders that hold them; the working directory by default
    #[arg(value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Keep the project's files here, or adopt the project that a teammate keeps here
    #[arg(long, value_name = "DIR")]
    directory: Option<PathBuf>,
    /// Connect the agents that are found, without asking; grants no permission and imports nothing
    #[arg(long, short)]
    yes: bool,
    /// Let Claude Code call Pulse's read-only tools and read the other repositories without asking
    #[arg(long)]
    allow_reading: bool,
}

/// The answers that the flags give, or else the person at the terminal.
struct Answers<'a> {
    arguments: &'a Arguments,
    invocation: &'a Invocation,
}

pub(crate) fn run(arguments: &Arguments, invocation: &Invocation) -> Result<Exit> {
    let (project, directory) = (invocation.project.as_deref(), arguments.directory.as_deref());
    let mut setup = Setup::register(&invocation.home()?, &arguments.folders, project, directory)?;
    semantic::offer(invocation)?;
    if !arguments.yes && ask_to_import(&setup, invocation)? {
        setup.import_offers()?;
    }

    let progress = invocation.progress(format!("Indexing {}", setup.project().id()));
    let mut indexed = setup.index(&|step, done, total| progress.step(step, done, total))?;
    drop(progress);

    if links::ask_to_confirm(indexed.suggested(), invocation)? {
        indexed.confirm_suggested()?;
    }
    let report = indexed.connect(&Answers { arguments, invocation })?;
    invocation.show_warnings(&report.index.report.warnings);
    invocation.print(&report, |page| show(page, &report))
}

impl Consent for Answers<'_> {
    fn to_connect(&self, adapter: &Adapter) -> Result<bool> {
        let question = format!("Connect {}?", adapter.title());
        Ok(self.arguments.yes || self.invocation.confirm(&question, true)?)
    }

    fn to_allow_reading(&self, adapter: &Adapter, is_new: bool) -> Result<bool> {
        let question = format!(
            "Let {} use Pulse's read-only tools and read this project's repositories unasked?",
            adapter.title()
        );
        let Arguments { yes, allow_reading, .. } = *self.arguments;
        Ok(allow_reading || is_new && !yes && self.invocation.confirm(&question, true)?)
    }
}

fn ask_to_import(setup: &Setup, invocation: &Invocation) -> Result<bool> {
    let found = setup.open_offers().count();
    if found == 0 || !invocation.is_interactive() {
        return Ok(false);
    }
    terminal::print_to_stderr(|page| {
        page.heading("Instruction files and decision records");
        let listed = setup.open_offers().take(MAX_LISTED_FILES);
        page.columns(
            listed.map(|it| [format!("{}:{}", it.repo, it.path).into(), dim(it.kind.as_str())]),
        );
        if found > MAX_LISTED_FILES {
            page.line(dim(format!("and {} more", found - MAX_LISTED_FILES)));
        }
    });
    invocation.confirm(&format!("Import {} as knowledge?", count(found, "file")), true)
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
    if let open @ 1.. = report.importable.iter().filter(|offer| offer.is_open()).count() {
        let lead = format!("Import {} of instructions and decisions with", count(open, "file"));
        page.next(&lead, "pulse knowledge import --detect");
    }
    for runtime in &report.unconnected {
        let command = format!("pulse integration install {runtime} --all-repos");
        page.next("Connect it later with", command);
    }
    page.next("See what a prompt would get with", "pulse context resolve \"…\" --explain");
}
