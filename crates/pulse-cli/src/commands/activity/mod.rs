//! Commands that record the developer's activity, and report on it.

mod capture;
mod clipboard;
mod history;
mod insights;
mod now;
mod report;
pub(crate) mod shell;
mod time;

use std::ffi::OsString;

use clap::Subcommand;
use pulse_activity::{Recorder, Source};
use pulse_base::Result;
use pulse_store::Home;

pub(crate) use self::now::{now, now_for_pasting};
use crate::invocation::{Exit, Invocation};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Start your agent on the last command that failed
    Fix(now::Fix),
    /// Run a command unchanged, and record its outcome and output
    Capture {
        #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
        words: Vec<OsString>,
    },
    /// List, pause or erase the recorded commands and file saves
    #[command(subcommand)]
    Activity(history::Command),
    /// Show which of your commands keep failing, and what fixed them
    Insights(insights::Arguments),
    /// Summarise your own work over a period: commits, commands and failures
    Report(report::Arguments),
    /// Print the hooks that record your commands in bash, zsh or fish
    #[command(subcommand)]
    Shell(shell::Command),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Fix(arguments) => now::fix(&arguments, invocation),
        Command::Capture { words } => capture::run(&words, invocation),
        Command::Activity(command) => history::run(command, invocation),
        Command::Insights(arguments) => insights::run(&arguments, invocation),
        Command::Report(arguments) => report::run(&arguments, invocation),
        Command::Shell(command) => shell::run(command, invocation),
    }
}

fn recorder<'a>(home: &'a Home, source: Source, invocation: &'a Invocation) -> Recorder<'a> {
    Recorder {
        home,
        source,
        project: invocation.project.as_deref(),
        repo: invocation.repo.as_deref(),
    }
}
