//! What both test suites share: a scratch machine, real repositories, a terminal, a scripted
//! model API and sample projects. It knows Pulse only as an executable.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

pub mod fixtures;
pub mod mcp;
pub mod model_api;
mod platform;
mod repo;
mod run;
mod sandbox;
mod terminal;

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

#[cfg(unix)]
pub use rustix::process::Signal;

pub use self::platform::{find_program, symlink};
#[cfg(unix)]
pub use self::platform::{mode, set_mode};
pub use self::repo::Repo;
pub use self::run::{Output, Process, Run};
pub use self::sandbox::{Sandbox, pulse_executable};
pub use self::terminal::Terminal;

/// Long enough for a loaded machine. Only a hung test reaches it.
pub const TEST_TIMEOUT: Duration = Duration::from_secs(180);

/// The root of Pulse's own repository.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Polls until `found` gives a value.
#[track_caller]
pub fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(started.elapsed() < TEST_TIMEOUT, "gave up waiting for {what}");
        thread::sleep(
            (started.elapsed() / 10).clamp(Duration::from_millis(5), Duration::from_secs(1)),
        );
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    wait_for(what, || holds().then_some(()));
}

/// The string at `field` in each element of a JSON array.
#[track_caller]
pub fn column<'a>(rows: &'a serde_json::Value, field: &str) -> Vec<&'a str> {
    let rows = rows.as_array().unwrap_or_else(|| panic!("not an array: {rows}"));
    rows.iter().map(|row| row[field].as_str().unwrap_or("")).collect()
}
