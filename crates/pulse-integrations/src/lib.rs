//! One adapter for each coding agent: its hook protocol, and the entries that connect it.
//!
//! An agent is a module in `hosts` and a row in the table there. The hook, the installer and the
//! checks are written once, against that row. This crate never knows how context is ranked, or
//! how a result is shown.

mod checks;
mod connection;
pub mod doctor;
mod executable;
pub mod fix;
mod hook;
mod hosts;
mod install;
mod launch;
pub mod overview;
mod pause;
mod runtime;
pub mod setup;
pub mod shell;
pub mod targets;
pub mod uninstall;

pub use checks::{Check, Verdict, check_agents};
pub use connection::{
    Connection, Outcome, State, Target, connect, connect_line, connections, disconnect,
    disconnect_repo, mcp_entry, remove_executable,
};
pub use executable::upgrade_executable;
pub use hook::hook;
pub use install::{Action, Change, Mode};
pub use launch::Launch;
pub use pause::set_paused;
pub use runtime::{Runtime, Scope};
