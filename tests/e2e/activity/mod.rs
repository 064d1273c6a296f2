//! Activity: capturing commands, heat, and what agents and people make of them.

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

/// Has a command print `output` and fail.
fn fail_with(repo: &Repo, output: &str) -> Output {
    capture(repo, &["sh", "-c", "cat; exit 1"]).stdin(output).fails()
}

/// Sets the clock to so many minutes after ten on a fixed morning.
trait Clocked {
    fn at_minute(self, minute: i64) -> Self;
}

impl Clocked for Run {
    fn at_minute(self, minute: i64) -> Self {
        let ten: jiff::Timestamp = "2026-03-02T10:00:00Z".parse().unwrap();
        self.env("PULSE_NOW", (ten.as_second() + minute * 60).to_string())
    }
}
