//! Pulse's own coding agent: a streaming loop over a model, and plugins around it.
//!
//! Open a [`Workspace`], start an [`Engine`] in it, and [run](Engine::run) prompts in a [`Session`].
//! The loop is in `engine/run.rs`. Everything else that the agent can do, from its tools to asking
//! for approval, is a [`Plugin`].
//!
//! This crate knows no terminal: whoever watches a run, and answers its questions, is a
//! [`Frontend`].

mod clip;
mod config;
mod conversation;
mod engine;
mod frontend;
mod http;
mod plugin;
mod plugins;
mod provider;
mod serve;
mod session;
mod shell;
mod tool;
mod tools;
mod workspace;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use async_trait::async_trait;

pub use crate::clip::clip;
pub use crate::config::definition::Definition;
pub use crate::config::format::Allowed;
pub use crate::conversation::{Message, Reply, ToolCall, ToolResult, Usage};
pub use crate::engine::{Compaction, Engine, ModelChoice, Options, Outcome, Run, Stop, Strategy};
pub use crate::frontend::{Consent, Event, Frontend, Question};
pub use crate::plugin::{Denial, Opening, Plugin, Registry, Verdict};
pub use crate::plugins::plan_mode::Mode;
pub use crate::plugins::script::{
    ScriptHost, ScriptIdentity, ScriptPlugin, ScriptRequest, install_script_host,
};
pub use crate::plugins::task_list::{Task, TaskStatus};
pub use crate::provider::{Dialect, ModelCall};
pub use crate::serve::{Ready, serve};
pub use crate::session::{Session, SessionSummary, Sessions};
pub use crate::shell::{Ending, Finished, Shell};
pub use crate::tool::{
    Action, Effect, Reach, Tool, ToolError, ToolOutput, ToolSpec, arguments, diff,
};
pub use crate::workspace::Workspace;

/// This agent's name among the runtimes, in logs, claims and session files.
const RUNTIME: &str = pulse_runtimes::RuntimeId::Code.name();

/// Nothing here is left half changed by a panic, so a poisoned lock is still good.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
