//! `pulse agent` and `pulse task`: agents that own repositories, and tasks that span them.

mod agent;
mod execute;
mod report;
mod task;

use clap::Subcommand;
use pulse_base::Result;

use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Define agents that own repositories, and put one to work
    #[command(subcommand)]
    Agent(agent::Command),
    /// Run one task across several repositories, each changed by its own agent
    #[command(subcommand)]
    Task(task::Command),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Agent(command) => agent::run(command, invocation),
        Command::Task(command) => task::run(command, invocation),
    }
}
