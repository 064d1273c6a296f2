//! Activity: capturing commands, heat, and their use in packets and reports.

mod capture;
mod editors;
mod failures;
mod frames;
mod heat;
mod history;
mod insights;
mod now;

use harness::fixtures::activity::*;
use harness::{Output, Repo, Run};

/// Captures a command that prints `output` and fails.
fn fail_with(repo: &Repo, output: &str) -> Output {
    capture(repo, &["sh", "-c", "cat; exit 1"]).stdin(output).fails()
}

/// Sets Pulse's clock, in minutes after a fixed time.
trait Clocked {
    fn at_minute(self, minute: i64) -> Self;
}

impl Clocked for Run {
    fn at_minute(self, minute: i64) -> Self {
        let ten: jiff::Timestamp = "2026-03-02T10:00:00Z".parse().unwrap();
        self.env("PULSE_NOW", (ten.as_second() + minute * 60).to_string())
    }
}
