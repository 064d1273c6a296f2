//! The installation as a whole: setting it up, seeing it and checking it.

mod doctor;
mod setup;
mod status;

use clap::Subcommand;
use pulse_base::Result;

use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Register repositories, index them and connect your agents
    Setup(setup::Arguments),
    /// Show the current project: its repositories, index and sessions
    Status,
    /// Show the status of every project on this machine; runs no checks
    Overview,
    /// Find problems and say how to fix them; tests the database, indexes and hooks
    Doctor(doctor::Arguments),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Setup(arguments) => setup::run(&arguments, invocation),
        Command::Status => status::status(invocation),
        Command::Overview => status::overview(invocation),
        Command::Doctor(arguments) => doctor::run(&arguments, invocation),
    }
}
