//! The agents commands.

use clap::Subcommand;
use pulse_error::Result;

use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {}

pub(crate) fn run(command: Command, _: &Invocation) -> Result<Exit> {
    match command {}
}

/// `pulse hook …`, with the arguments that follow `hook`.
pub(crate) fn hook(_: &[std::ffi::OsString], _: pulse_store::Environment) -> Exit {
    Exit::Success
}
