//! `pulse shell init`, and the command that its hooks call after each command line.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use clap::Subcommand;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use pulse_activity::Recorded;
use pulse_base::Result;
use pulse_integrations::shell::{self, Shell};

use crate::invocation::{Exit, Invocation};
use crate::terminal::{self, accent, dim};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Print the hooks, for a start-up file: eval "$(pulse shell init bash)"
    Init {
        /// The shell that will read them
        #[arg(value_parser = shell_names())]
        shell: Shell,
    },
    /// Record the command line in PULSE_COMMAND
    #[command(hide = true)]
    Record { status: i32, folder: PathBuf, microseconds: Option<String> },
}

pub(crate) fn shell_names() -> impl TypedValueParser<Value = Shell> {
    PossibleValuesParser::new(Shell::NAMES.iter().copied()).try_map(|name| Shell::named(&name))
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Init { shell } => invocation.print_text(&shell.hooks(invocation.env.executable())),
        Command::Record { status, folder, microseconds } => {
            let duration =
                microseconds.and_then(|text| text.parse().ok()).map(Duration::from_micros);
            let recorded = shell::record(status, duration, &invocation.env.with_cwd(folder));
            // Errors are dropped: most folders are in no project, and this runs at every prompt.
            print_hint(recorded.unwrap_or(None));
            Ok(Exit::Success)
        }
    }
}

pub(super) fn print_hint(recorded: Option<Recorded>) {
    let Some(Recorded { deserves_hint: true, has_output }) = recorded else { return };
    if io::stderr().is_terminal() {
        terminal::print_to_stderr(|page| {
            let hint = dim("pulse: tell your agent \"fix that\", or run ") + accent("pulse fix");
            let missing = dim("; for its output too, use ") + accent("pulse capture");
            page.line(if has_output { hint } else { hint + missing });
        });
    }
}
