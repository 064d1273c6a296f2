//! Every command, by feature. A new one also needs a row in [`crate::help`].

mod activity;
pub(crate) mod agents;
mod code;
mod context;
mod control;
mod index;
mod installation;
mod knowledge;
mod links;
mod picture;
mod reference;
mod semantic;
mod settings;
mod snapshot;
mod system;
mod tasks;
mod transcript;
mod watch;

use clap::Subcommand;
use pulse_base::Result;

use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {
    #[command(flatten)]
    Installation(installation::Command),
    #[command(flatten)]
    Context(context::Command),
    #[command(flatten)]
    Index(index::Command),
    #[command(flatten)]
    System(system::Command),
    #[command(flatten)]
    Knowledge(knowledge::Command),
    #[command(flatten)]
    Settings(settings::Command),
    #[command(flatten)]
    Semantic(semantic::Command),
    #[command(flatten)]
    Agents(agents::Command),
    #[command(flatten)]
    Links(links::Command),
    #[command(flatten)]
    Picture(picture::Command),
    #[command(flatten)]
    Watch(watch::Command),
    #[command(flatten)]
    Activity(activity::Command),
    #[command(flatten)]
    Transcript(transcript::Command),
    #[command(flatten)]
    Snapshot(snapshot::Command),
    #[command(flatten)]
    Code(code::Command),
    #[command(flatten)]
    Control(control::Command),
    #[command(flatten)]
    Tasks(tasks::Command),
    #[command(flatten)]
    Reference(reference::Command),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Installation(command) => installation::run(command, invocation),
        Command::Context(command) => context::run(command, invocation),
        Command::Index(command) => index::run(command, invocation),
        Command::System(command) => system::run(command, invocation),
        Command::Knowledge(command) => knowledge::run(command, invocation),
        Command::Settings(command) => settings::run(command, invocation),
        Command::Semantic(command) => semantic::run(command, invocation),
        Command::Agents(command) => agents::run(command, invocation),
        Command::Links(command) => links::run(command, invocation),
        Command::Picture(command) => picture::run(command, invocation),
        Command::Watch(command) => watch::run(command, invocation),
        Command::Activity(command) => activity::run(command, invocation),
        Command::Transcript(command) => transcript::run(command, invocation),
        Command::Snapshot(command) => snapshot::run(command, invocation),
        Command::Code(command) => code::run(command, invocation),
        Command::Control(command) => control::run(command, invocation),
        Command::Tasks(command) => tasks::run(command, invocation),
        Command::Reference(command) => reference::run(command, invocation),
    }
}
