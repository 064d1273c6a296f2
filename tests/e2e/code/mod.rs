//! `pulse code`, against a scripted model.

mod compaction;
mod configuration;
mod context;
mod control;
mod plugins;
mod providers;
mod serve;
mod sessions;
mod terminal;
mod tools;

use std::path::Path;

use harness::fixtures::code::*;
use harness::wait_for;
use rustix::process::Pid;

/// A command whose grandchild runs until it is killed, and writes its id to `sleeper.pid`.
const SLEEPER: &str = "sh -c 'sleep 600 & echo $! > sleeper.pid; wait'";

fn wait_for_sleeper(folder: &Path) -> Pid {
    let id = || std::fs::read_to_string(folder.join("sleeper.pid")).ok()?.trim().parse().ok();
    Pid::from_raw(wait_for("the command to start", id)).unwrap()
}
