//! Seeing across repositories: `symbol`, `impact`, and finding relationships.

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

/// A terminal shows this many rows of one list, unless `--all` asks for the rest.
const MOST_ROWS: usize = 50;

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

/// A heading with its count and rows. Nothing, if there are no rows.
fn list<const N: usize>(
    page: &mut Page,
    heading: &str,
    rows: impl Iterator<Item = [Text; N]>,
    all: bool,
) {
    let rows: Vec<_> = rows.collect();
    let (count, shown) = (rows.len(), if all { rows.len() } else { MOST_ROWS });
    if count > 0 {
        page.heading(format!("{heading} ({count})"));
        page.columns(rows.into_iter().take(shown));
    }
    if count > shown {
        page.line(dim(format!("… and {} more; --all shows them", count - shown)));
    }
}
