//! `pulse doctor`: a complete report, however much is wrong.

mod home;
mod project;

use clap::Args;
use pulse_base::{Code, Result};
use pulse_integrations::{Check, Verdict};
use serde::Serialize;

use crate::invocation::{Exit, Invocation};
use crate::terminal::units::count;
use crate::terminal::{Page, Text, bad, dim, good, warning};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Set a damaged database aside and recover what it held; rebuild a damaged index
    #[arg(long)]
    repair: bool,
}

#[derive(Serialize)]
struct Report {
    /// Whether there are no problems. Warnings do not count.
    healthy: bool,
    checks: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    name: String,
    status: Status,
    message: String,
    hint: Option<String>,
    code: Option<Code>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
enum Status {
    Pass,
    Warning,
    Problem,
}

pub(super) fn run(arguments: &Arguments, invocation: &Invocation) -> Result<Exit> {
    let home = invocation.home()?;
    let mut checks = home::checks(&home, arguments.repair);
    // Nothing else can be read in a home that is missing, or a newer Pulse's.
    if home.exists() && home.check_version().is_ok() {
        checks.extend(project::checks(&home, invocation.project.as_deref(), arguments.repair)?);
        checks.extend(pulse_integrations::check_agents(&home));
    }
    let checks: Vec<_> = checks.into_iter().map(Finding::from).collect();
    let report =
        Report { healthy: checks.iter().all(|check| check.status != Status::Problem), checks };
    invocation.print(&report, |page| show(page, &report))?;
    Ok(Exit::success_if(report.healthy))
}

/// A check whose failure is a problem.
fn check(name: impl Into<String>, outcome: Result<Verdict>) -> Check {
    Check { name: name.into(), verdict: outcome.unwrap_or_else(Verdict::Problem) }
}

fn fine(message: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict::Fine(message.into()))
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

impl From<Check> for Finding {
    fn from(Check { name, verdict }: Check) -> Self {
        let (status, error) = match verdict {
            Verdict::Fine(message) => {
                return Self { name, status: Status::Pass, message, hint: None, code: None };
            }
            Verdict::Warning(error) => (Status::Warning, error),
            Verdict::Problem(error) => (Status::Problem, error),
        };
        Self { name, status, message: error.message, hint: error.hint, code: Some(error.code) }
    }
}
