//! `pulse why`.

use clap::Args;
use pulse_base::Result;

use super::hits::hit_heading;
use crate::invocation::{Exit, Invocation};
use crate::terminal::{accent, bold, dim};

#[derive(Args)]
pub(crate) struct Arguments {
    /// A symbol, PATH, PATH:LINE, PATH:START-END, or a question
    #[arg(required = true)]
    target: Vec<String>,
    /// How many commits to show
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,
}

pub(crate) fn run(
    Arguments { target, limit }: &Arguments,
    invocation: &Invocation,
) -> Result<Exit> {
    let (pulse, progress) = (invocation.pulse()?, invocation.progress("Indexing"));
    let report = |step: &str, done, total| progress.step(step, done, total);
    let why = pulse.why(&target.join(" "), *limit, Some(&report))?;
    drop(progress);

    invocation.print(&why, |page| {
        for hit in why.target.iter().chain(&why.knowledge) {
            page.line(hit_heading(hit, invocation.env.cwd()));
        }
        for commit in &why.commits {
            let mut lines = commit.message.lines();
            let subject = bold(format!("  {}", lines.next().unwrap_or_default()));
            let about = dim(format!("  {}  {}  {}", commit.day(), commit.author, commit.repo));
            page.gap();
            page.line(accent(commit.short_hash()) + subject + about);
            lines.filter(|line| !line.is_empty()).for_each(|line| page.line(format!("  {line}")));
            page.line(dim(format!("  {}", commit.list_files())));
        }
        if why.commits.is_empty() {
            page.line(dim("No commit was found."));
        }
    })?;
    invocation.show_warnings(&why.warnings);
    Ok(Exit::Success)
}
