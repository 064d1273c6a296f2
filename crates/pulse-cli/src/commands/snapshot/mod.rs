//! `pulse snapshot`: freezing context into a file, and serving it.

mod files;
mod serving;

use clap::Subcommand;
use pulse_base::Result;

use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Draft a manifest for this project
    Init(files::Init),
    /// Build a snapshot from committed files and confirmed knowledge
    Build(files::Build),
    /// Verify a snapshot, and optionally that its sources have not changed
    Check(files::Check),
    /// Serve a snapshot, which needs nothing but its file
    Serve(serving::Serve),
    /// Call a tool of a snapshot server
    Call(serving::Call),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Init(arguments) => files::init(&arguments, invocation),
        Command::Build(arguments) => files::build(&arguments, invocation),
        Command::Check(arguments) => files::check(&arguments, invocation),
        Command::Serve(arguments) => serving::serve(arguments, invocation),
        Command::Call(arguments) => serving::call(arguments, invocation),
    }
}
