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
    /// Show the essentials: repositories, index, sessions and the last delivery
    Status,
    /// Show the whole installation, quickly
    Overview,
    /// Check everything, and run the installed hooks for real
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
