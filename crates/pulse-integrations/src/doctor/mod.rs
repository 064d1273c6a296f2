//! Checks the whole installation. A failed check is reported, and the others still run.

mod home;
mod project;

use pulse_base::{Code, Result};
use pulse_store::Home;
use serde::Serialize;

use crate::{Check, Verdict, check_agents};

#[derive(Serialize)]
pub struct Report {
    /// True if no check found a problem. Warnings do not count.
    pub healthy: bool,
    pub checks: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Finding {
    pub name: String,
    pub status: Status,
    pub message: String,
    pub hint: Option<String>,
    pub code: Option<Code>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    Pass,
    Warning,
    Problem,
}

/// Checks the home, the runtimes, and either `project` or every project. With `repair`, it also
/// recovers a damaged database and rebuilds damaged indexes.
pub fn run(home: &Home, project: Option<&str>, repair: bool) -> Result<Report> {
    let mut checks = home::checks(home, repair);
    // Nothing else can be read if the home is missing, or was written by a newer Pulse.
    if home.exists() && home.check_version().is_ok() {
        checks.extend(project::checks(home, project, repair)?);
        checks.extend(check_agents(home));
    }
    let checks: Vec<_> = checks.into_iter().map(Finding::from).collect();
    Ok(Report { healthy: checks.iter().all(|check| check.status != Status::Problem), checks })
}

/// Reports an error in `outcome` as a problem.
fn check(name: impl Into<String>, outcome: Result<Verdict>) -> Check {
    Check { name: name.into(), verdict: outcome.unwrap_or_else(Verdict::Problem) }
}

fn fine(message: impl Into<String>) -> Result<Verdict> {
    Ok(Verdict::Fine(message.into()))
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
