//! `pulse policy` and `pulse claim`: keeping agents within bounds, and off each other's files.

mod claim;
mod policy;

use clap::Subcommand;
use pulse_base::Result;

use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Try a policy on a tool call, or hold a diff to it
    #[command(subcommand)]
    Policy(policy::Command),
    /// Reserve files for one session or agent
    #[command(subcommand)]
    Claim(claim::Command),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Policy(command) => policy::run(command, invocation),
        Command::Claim(command) => claim::run(command, invocation),
    }
}
