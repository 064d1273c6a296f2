//! The default suite: one module for each feature. It needs no program but git, `sh` and
//! coreutils; a test that needs more belongs in `tests/clients`.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod activity;
mod agents;
mod code;
mod context;
mod control;
mod index;
mod installation;
mod knowledge;
mod links;
mod mcp;
mod picture;
mod ranking;
mod sessions;
mod settings;
mod snapshot;
mod storage;
mod syntax;
mod system;
mod tasks;
mod watch;
