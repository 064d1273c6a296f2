//! `pulse impact`.

use clap::Args;
use pulse_base::Result;
use pulse_context::Impact;
use pulse_graph::Affected;
use pulse_store::CodeLocation;

use super::{list, located, symbol_name};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, dim, warning};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A symbol, REPO:PATH, or a route such as "GET /users/:id"
    #[arg(required_unless_present = "diff", num_args = 1..=2)]
    target: Vec<String>,
    /// Take the changes since REV (HEAD by default) as the target; "main..." means this branch's
    #[arg(long, value_name = "REV", num_args = 0..=1, default_missing_value = "HEAD", conflicts_with = "target")]
    diff: Option<String>,
    /// Show every row of a long list
    #[arg(long)]
    all: bool,
}

pub(crate) fn run(
    Arguments { target, diff, all }: Arguments,
    invocation: &Invocation,
) -> Result<Exit> {
    let pulse = invocation.pulse()?;
    let impact = match diff {
        Some(revision) => pulse.impact_of_changes(&revision)?,
        None => pulse.impact(&target.join(" "))?,
    };
    invocation.show_warnings(&impact.code.warnings);
    invocation.print(&impact, |page| show(page, &impact, all))
}

fn show(page: &mut Page, Impact { code, knowledge }: &Impact, all: bool) {
    if code.targets.is_empty() && code.affected.is_empty() {
        return page.line("No existing file has changed.");
    }
    let target = |it: &CodeLocation| {
        [dim(it.repo.as_str()), Text::from(format!("{}:{}", it.path, it.line)), symbol_name(it)]
    };
    let row = |it: &Affected| {
        let [repo, line] = located(&it.place, &it.file);
        [repo, line, symbol_name(&it.place), Text::from(it.via.clone())]
    };
    let affected =
        |confident| code.affected.iter().filter(move |it| it.confident == confident).map(row);
    let records = knowledge.iter().map(|hit| {
        let title = Text::from(hit.title.clone().unwrap_or_default());
        [accent(&hit.id), title, warning(hit.caveat.as_deref().unwrap_or_default())]
    });

    list(page, "Target", code.targets.iter().map(target), all);
    if code.affected.is_empty() {
        page.gap();
        page.line("Nothing was found that depends on it.");
    }
    list(page, "Affected", affected(true), all);
    list(page, "By name alone", affected(false), all);
    list(page, "Knowledge", records, all);
}
