//! `pulse policy` and `pulse claim`: limits on what agents may do, and which files they may edit.

mod claim;
mod policy;

use clap::Subcommand;
use pulse_base::Result;

use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Check a tool call or a diff against a policy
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
