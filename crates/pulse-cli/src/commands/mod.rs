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
    /// Register repositories, index them and connect your agents
    Setup(installation::setup::Arguments),
    /// Show the current project: its repositories, index and sessions
    Status,
    /// Show the status of every project on this machine; runs no checks
    Overview,
    /// Find problems and say how to fix them; tests the database, indexes and hooks
    Doctor(installation::doctor::Arguments),
    #[command(flatten)]
    Context(context::Command),
    /// Index what has changed in the project's repositories and knowledge
    Index(index::Arguments),
    #[command(flatten)]
    System(system::Command),
    /// Keep facts, rules and decisions for agents, and see when they go out of date
    #[command(subcommand)]
    Knowledge(knowledge::Command),
    #[command(flatten)]
    Settings(settings::Command),
    /// Set up the local model that finds text by its meaning
    #[command(subcommand)]
    Semantic(semantic::Command),
    #[command(flatten)]
    Agents(agents::Command),
    /// Find a symbol's definitions and references in every repository
    Symbol(links::symbol::Arguments),
    /// List what depends on a symbol, file, route or change
    Impact(links::impact::Arguments),
    /// Draw the repositories, components and relationships
    Graph(picture::Arguments),
    /// Index files as you save them, and record saves and editor focus
    Watch(watch::Arguments),
    #[command(flatten)]
    Activity(activity::Command),
    #[command(flatten)]
    Transcript(transcript::Command),
    /// Publish context as an immutable, cited file, served over MCP
    #[command(subcommand)]
    Snapshot(snapshot::Command),
    /// Work with Pulse's own coding agent, on any model
    Code(Box<code::Arguments>),
    /// Check a tool call or a diff against a policy
    #[command(subcommand)]
    Policy(control::policy::Command),
    /// Reserve files for one session or agent
    #[command(subcommand)]
    Claim(control::claim::Command),
    /// Define agents that own repositories, and put one to work
    #[command(subcommand)]
    Agent(tasks::agent::Command),
    /// Run one task across several repositories, each changed by its own agent
    #[command(subcommand)]
    Task(tasks::task::Command),
    #[command(flatten)]
    Reference(reference::Command),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Setup(arguments) => installation::setup::run(&arguments, invocation),
        Command::Status => installation::status::status(invocation),
        Command::Overview => installation::status::overview(invocation),
        Command::Doctor(arguments) => installation::doctor::run(&arguments, invocation),
        Command::Context(command) => context::run(command, invocation),
        Command::Index(arguments) => index::run(arguments, invocation),
        Command::System(command) => system::run(command, invocation),
        Command::Knowledge(command) => knowledge::run(command, invocation),
        Command::Settings(command) => settings::run(command, invocation),
        Command::Semantic(command) => semantic::run(command, invocation),
        Command::Agents(command) => agents::run(command, invocation),
        Command::Symbol(arguments) => links::symbol::run(arguments, invocation),
        Command::Impact(arguments) => links::impact::run(arguments, invocation),
        Command::Graph(arguments) => picture::run(&arguments, invocation),
        Command::Watch(arguments) => watch::run(arguments, invocation),
        Command::Activity(command) => activity::run(command, invocation),
        Command::Transcript(command) => transcript::run(command, invocation),
        Command::Snapshot(command) => snapshot::run(command, invocation),
        Command::Code(arguments) => code::run(&arguments, invocation),
        Command::Policy(command) => control::policy::run(command, invocation),
        Command::Claim(command) => control::claim::run(command, invocation),
        Command::Agent(command) => tasks::agent::run(command, invocation),
        Command::Task(command) => tasks::task::run(command, invocation),
        Command::Reference(command) => reference::run(command, invocation),
    }
}
