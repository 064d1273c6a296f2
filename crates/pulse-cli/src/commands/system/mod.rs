//! The system model: projects, their repositories and components, and how those relate.

mod component;
mod project;
mod relationship;
mod repo;

use std::path::PathBuf;

use clap::Subcommand;
use pulse_base::Result;
use serde::Serialize;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Text, place};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Create Pulse's home folder only; `setup` also does this
    Init,
    /// Create, share and remove projects
    #[command(subcommand)]
    Project(project::Command),
    /// Register the repositories of a project
    #[command(subcommand)]
    Repo(repo::Command),
    /// Name the parts of a repository
    #[command(subcommand)]
    Component(component::Command),
    /// Say how repositories and components depend on each other
    #[command(subcommand)]
    Relationship(relationship::Command),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Init => init(invocation),
        Command::Project(command) => project::run(command, invocation),
        Command::Repo(command) => repo::run(command, invocation),
        Command::Component(command) => component::run(command, invocation),
        Command::Relationship(command) => relationship::run(command, invocation),
    }
}

#[derive(Serialize)]
struct Initialised {
    home: PathBuf,
    created: bool,
}

fn init(invocation: &Invocation) -> Result<Exit> {
    let home = invocation.home()?;
    let outcome = Initialised { home: home.root().into(), created: !home.state_file().exists() };
    home.init()?;
    invocation.print(&outcome, |page| {
        page.done(Text::from("Pulse's home is ") + folder(&outcome.home));
        page.next("Register your repositories with", "pulse setup");
    })
}

/// A path that opens when it is clicked.
fn folder(path: &std::path::Path) -> Text {
    place(path.to_string_lossy(), path)
}
