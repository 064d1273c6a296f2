//! `policy test` and `policy check`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Subcommand;
use pulse_base::units::count;
use pulse_base::{Code, Error, Result};
use pulse_control::{Decision, Policy, Review, TaskScope};
use serde::Serialize;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, bad, dim};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Check the PreToolUse event on standard input; exits 2 on a denial
    Test {
        #[arg(long, value_name = "FILE")]
        policy: PathBuf,
    },
    /// Check the changes in this repository; exits 1 if any breaks the policy
    Check {
        #[arg(long, value_name = "FILE")]
        policy: PathBuf,
        /// Check everything changed since this branch diverged from REV, or the commits in A..B
        #[arg(long, value_name = "REV", default_value = "HEAD", default_missing_value = "HEAD", num_args = 0..=1)]
        diff: String,
    },
}

#[derive(Serialize)]
struct Judgement {
    decision: &'static str,
    reason: Option<String>,
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    match command {
        Command::Test { policy } => test(&invocation.env.absolute(policy), invocation),
        Command::Check { policy, diff } => {
            check(&invocation.env.absolute(policy), &diff, invocation)
        }
    }
}

/// Fails closed, as the hook does: an event or a policy that cannot be read is a denial.
fn test(policy: &Path, invocation: &Invocation) -> Result<Exit> {
    if io::stdin().is_terminal() {
        return Err(Error::coded(Code::Usage, "there is no event on standard input")
            .hint(r#"pipe one in, such as {"tool_name":"Bash","tool_input":{"command":"ls"}}"#));
    }
    let (decision, reason, exit) =
        match judge_event(policy, invocation).unwrap_or_else(|error| Policy::fail_closed(&error)) {
            Decision::Deny(reason) => ("deny", Some(reason), Exit::Refused),
            _ => ("allow", None, Exit::Success),
        };
    let judgement = Judgement { decision, reason };
    invocation.print(&judgement, |page| match &judgement.reason {
        Some(reason) => page.line(bad("✗ ") + reason),
        None => page.done("The policy has no objection"),
    })?;
    Ok(exit)
}

fn judge_event(policy: &Path, invocation: &Invocation) -> Result<Decision> {
    let policy = Policy::load(policy)?;
    let text = invocation.text_or_stdin("-".into())?;
    policy.judge_event(&invocation.home()?, &text, invocation.project.as_deref())
}

fn check(policy: &Path, revision: &str, invocation: &Invocation) -> Result<Exit> {
    let Invocation { env, project, .. } = invocation;
    let scope = TaskScope::around(&invocation.home()?, env.cwd(), project.as_deref())?;
    let review = Policy::load(policy)?.review(env, &scope, revision)?;
    invocation.print(&review, |page| render_review(page, &review))?;
    Ok(Exit::success_if(review.violations.is_empty()))
}

fn render_review(page: &mut Page, review: &Review) {
    let files = count(review.files, "changed file");
    if review.violations.is_empty() {
        return page.done(format!("No violation in {files}"));
    }
    for violation in &review.violations {
        page.line(bad("✗ ") + &violation.problem + dim(format!("  {}", violation.rule)));
    }
    page.gap();
    page.line(format!("{} in {files}", count(review.violations.len(), "violation")));
}
