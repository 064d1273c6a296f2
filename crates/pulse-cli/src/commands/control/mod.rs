//! The control commands.

use clap::Subcommand;
use pulse_error::Result;

use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: Command, _: &Invocation) -> Result<Exit> {
    match command {}
}
