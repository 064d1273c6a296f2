//! `pulse doctor`.

use clap::Args;
use pulse_base::Result;
use pulse_base::units::count;
use pulse_integrations::doctor::{self, Report, Status};

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, bad, dim, good, warning};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Set a damaged database aside and recover what it held; rebuild a damaged index
    #[arg(long)]
    repair: bool,
}

pub(crate) fn run(arguments: &Arguments, invocation: &Invocation) -> Result<Exit> {
    let report = doctor::run(&invocation.home()?, invocation.project.as_deref(), arguments.repair)?;
    invocation.print(&report, |page| show(page, &report))?;
    Ok(Exit::success_if(report.healthy))
}

fn show(page: &mut Page, report: &Report) {
    let width =
        report.checks.iter().map(|check| Text::from(&check.name).width()).max().unwrap_or(0);
    for check in &report.checks {
        let (sign, message) = match check.status {
            Status::Pass => (good("✓"), dim(&check.message)),
            Status::Warning => (warning("!"), Text::from(&check.message)),
            Status::Problem => (bad("✗"), Text::from(&check.message)),
        };
        page.line(sign + format!(" {:width$}  ", check.name) + message);
        if let Some(hint) = &check.hint {
            page.line(warning(format!("  {:width$}  → ", "")) + hint);
        }
    }
    page.gap();
    let with = |status| report.checks.iter().filter(|check| check.status == status).count();
    match (with(Status::Problem), with(Status::Warning)) {
        (0, 0) => page.line(good("All is well.")),
        (0, warnings) => page.line(format!("No problems, and {}.", count(warnings, "warning"))),
        (problems, _) => page.line(bad(format!("{} found.", count(problems, "problem")))),
    }
}
