//! Parses the command line.

use std::ffi::{OsStr, OsString};
use std::iter;

use clap::builder::styling::{AnsiColor, Styles};
use clap::error::ErrorKind;
use clap::{Args, Parser};
use pulse_base::{Code, Error, Result};

use crate::commands::Command;
use crate::help;

const STYLES: Styles = Styles::styled().literal(AnsiColor::Cyan.on_default());

/// Local context for AI coding agents, across all of your repositories.
#[derive(Parser)]
#[command(
    name = "pulse",
    bin_name = "pulse",
    version,
    styles = STYLES,
    max_term_width = 100,
    after_help = "Start with `pulse setup`, or search any folder: pulse search \"how are retries done\"\n\
        For a command's flags and examples: pulse help COMMAND"
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Global {
    /// Print one JSON document
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Use this project, whatever the working directory
    #[arg(long, global = true, value_name = "ID")]
    pub(crate) project: Option<String>,
    /// Use this repository, whatever the working directory
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) repo: Option<String>,
}

pub(crate) enum Parsed {
    Command(Box<Cli>),
    /// Help or the version was asked for.
    Help(String),
}

pub(crate) fn parse(arguments: Vec<OsString>, json: bool) -> Result<Parsed> {
    let arguments = if arguments.is_empty() { vec!["--help".into()] } else { arguments };
    let arguments = || iter::once(OsStr::new("pulse")).chain(arguments.iter().map(AsRef::as_ref));
    let error = match Cli::try_parse_from(arguments()) {
        Ok(cli) => return Ok(Parsed::Command(Box::new(cli))),
        // Parsing again keeps the cost of the groups and examples off every other command.
        Err(error) if error.kind() == ErrorKind::DisplayHelp => {
            help::for_terminal().try_get_matches_from(arguments()).err().unwrap_or(error)
        }
        Err(error) => error,
    };
    let text = error.render();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            let colour = !json && console::colors_enabled();
            Ok(Parsed::Help(if colour { text.ansi().to_string() } else { text.to_string() }))
        }
        // Clap's own message would list the hidden commands too.
        ErrorKind::MissingSubcommand => {
            Err(usage("a command is missing").hint("--help lists them"))
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            Err(usage(&format!("this command needs more\n\n{text}")))
        }
        _ => Err(usage(&text.to_string())),
    }
}

fn usage(text: &str) -> Error {
    Error::coded(Code::Usage, text.trim_start_matches("error: ").trim_end())
}

/// Checked without clap, because a usage error must also be reported as JSON.
pub(crate) fn asks_for_json(arguments: &[OsString]) -> bool {
    arguments.iter().take_while(|argument| *argument != "--").any(|argument| argument == "--json")
}
