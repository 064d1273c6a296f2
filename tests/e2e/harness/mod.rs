//! What the tests share: a scratch machine, real repositories, a terminal and real clients.

pub(crate) mod browser;
pub(crate) mod clients;
pub(crate) mod mcp;
pub(crate) mod model_api;
mod repo;
mod run;
mod sandbox;
mod terminal;
pub(crate) mod tools;

use std::thread;
use std::time::{Duration, Instant};

pub(crate) use self::repo::Repo;
pub(crate) use self::run::{Output, Process, Run};
pub(crate) use self::sandbox::{Sandbox, pulse_executable};
pub(crate) use self::terminal::Terminal;

/// Only a hung test waits this long, so it can be generous to a loaded machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(180);

/// Polls until `found` gives a value.
#[track_caller]
pub(crate) fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep(
            (started.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_secs(1)),
        );
    }
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// The string at `field` in each element of a JSON array.
#[track_caller]
pub(crate) fn column<'a>(rows: &'a serde_json::Value, field: &str) -> Vec<&'a str> {
    let rows = rows.as_array().unwrap_or_else(|| panic!("not an array: {rows}"));
    rows.iter().map(|row| row[field].as_str().unwrap_or("")).collect()
}
