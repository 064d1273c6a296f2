//! `pulse activity`: lists, pauses and erases the recorded events.

use clap::Subcommand;
use jiff::Timestamp;
use pulse_activity::{Event, History, Kind, Recording, Source};
use pulse_base::{Result, units};
use pulse_store::{RepoName, RepoPath};
use serde::Serialize;

use super::{recorder, time};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Text, accent, bad, dim, good, warning};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Show what was recorded, the latest first
    List {
        /// The maximum number of events to show
        #[arg(long, default_value_t = 30)]
        limit: usize,
    },
    /// Record nothing until `resume`
    Pause,
    /// Record again, your agents' commands and edits included
    #[command(visible_alias = "on")]
    Resume,
    /// Erase what was recorded in every project, or in the one that --project names
    Clear,
    /// Tell Pulse which file is open in your editor
    Focus {
        /// A path, or the name of an indexed file
        file: String,
    },
}

#[derive(Serialize)]
struct Switched {
    recording: Recording,
}

#[derive(Serialize)]
struct Cleared {
    cleared: usize,
}

#[derive(Serialize)]
struct Focused {
    repo: RepoName,
    path: RepoPath,
    recorded: bool,
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::List { limit } => list(limit, invocation),
        Command::Pause => switch(Recording::Paused, "Recording is paused", invocation),
        Command::Resume => switch(Recording::On, "Recording is on", invocation),
        Command::Clear => clear(invocation),
        Command::Focus { file } => focus(&file, invocation),
    }
}

fn list(limit: usize, invocation: &Invocation) -> Result<Exit> {
    let pulse = invocation.pulse()?;
    let recording = Recording::read(pulse.home())?;
    let events: Vec<_> =
        pulse.activity().since(Timestamp::MIN)?.into_iter().rev().take(limit).collect();
    invocation.print(&events, |page| {
        if events.is_empty() {
            page.line(format!("Nothing is recorded in {}.", pulse.project().id()));
        } else {
            let rows = events.iter().map(|event| row(event, pulse.env().now()));
            page.table(["when", "repo", "from", "event", "took", "what"], rows);
        }
        match recording {
            Recording::Paused => {
                page.next("Recording is paused. Go on with", "pulse activity resume")
            }
            Recording::On => {}
            _ => page.next("Record your shell's commands with", "pulse integration install shell"),
        }
    })
}

fn row(event: &Event, now: Timestamp) -> [Text; 6] {
    let status = event.exit_code.unwrap_or_default();
    let what_happened = match event.kind {
        Kind::CommandFailed if event.resolved_at.is_some() => {
            dim(format!("failed ({status}), fixed"))
        }
        Kind::CommandFailed => bad(format!("failed ({status})")),
        Kind::CommandOk => good("ok"),
        Kind::CommandStopped => warning("stopped"),
        Kind::FileSaved => "saved".into(),
        Kind::FocusChanged => "opened".into(),
    };
    let subject = event.command.as_deref().or(event.path.as_ref().map(RepoPath::as_str));
    [
        dim(units::ago(event.at, now)),
        accent(&event.repo),
        dim(format!("{:?}", event.source).to_lowercase()),
        what_happened,
        dim(event.duration_ms.map(time::duration).unwrap_or_default()),
        subject.unwrap_or_default().into(),
    ]
}

fn switch(recording: Recording, done: &str, invocation: &Invocation) -> Result<Exit> {
    recording.write(&invocation.home()?)?;
    invocation.done(&Switched { recording }, done)
}

fn clear(invocation: &Invocation) -> Result<Exit> {
    let home = invocation.home()?;
    let project = invocation.project.as_deref().map(|id| home.project(id)).transpose()?;
    let cleared = History::clear(&home.state()?, project.as_ref().map(|project| project.id()))?;
    invocation.done(&Cleared { cleared }, format!("Erased {}", units::count(cleared, "event")))
}

fn focus(file: &str, invocation: &Invocation) -> Result<Exit> {
    let (repo, path, recorded) =
        recorder(&invocation.home()?, Source::Editor, invocation).focus(file)?;
    let focused = Focused { repo, path, recorded };
    invocation.print(&focused, |page| match recorded {
        true => page.done(format!("Focus is on {}:{}", focused.repo, focused.path)),
        false => page.next("Recording is paused. Go on with", "pulse activity resume"),
    })
}
