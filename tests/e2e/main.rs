//! The end-to-end tests: one binary, one module for each feature.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod harness;

mod activity;
mod agents;
mod code;
mod context;
mod control;
mod distribution;
mod index;
mod installation;
mod knowledge;
mod links;
mod mcp;
mod picture;
mod ranking;
mod semantic;
mod sessions;
mod settings;
mod snapshot;
mod storage;
mod syntax;
mod system;
mod tasks;
mod watch;
