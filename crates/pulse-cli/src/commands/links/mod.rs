//! `symbol`, `impact` and relationship discovery, which all follow links across repositories.

mod discovery;
mod impact;
mod symbol;

use std::path::Path;

use clap::Subcommand;
use pulse_base::Result;
use pulse_store::Place;

pub(crate) use self::discovery::{Discovery, ask_to_confirm, run_discovery};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, dim, place};

/// The rows shown of each list without `--all`.
const MAX_ROWS: usize = 50;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Find a symbol's definitions and references in every repository
    Symbol(symbol::Arguments),
    /// List what depends on a symbol, file, route or change
    Impact(impact::Arguments),
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Symbol(arguments) => symbol::run(arguments, invocation),
        Command::Impact(arguments) => impact::run(arguments, invocation),
    }
}

fn located(at: &Place, file: &Path) -> [Text; 2] {
    [dim(at.repo.as_str()), place(format!("{}:{}", at.path, at.line), file)]
}

/// Shows a heading with a count, then the rows. Shows nothing if there are none.
fn list<const N: usize>(
    page: &mut Page,
    heading: &str,
    rows: impl Iterator<Item = [Text; N]>,
    all: bool,
) {
    let rows: Vec<_> = rows.collect();
    let (count, shown) = (rows.len(), if all { rows.len() } else { MAX_ROWS });
    if count > 0 {
        page.heading(format!("{heading} ({count})"));
        page.columns(rows.into_iter().take(shown));
    }
    if count > shown {
        page.line(dim(format!("… and {} more; --all shows them", count - shown)));
    }
}
