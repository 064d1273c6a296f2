//! What Pulse knows about an agent. Each module of [`crate::hosts`] fills in one [`Runtime`].

use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use pulse_base::{Environment, Error, Result};
use serde::{Deserialize, Serialize};

use crate::hook::{CommandResult, Input};
use crate::hosts::RUNTIMES;
use crate::install::{Entry, Wiring};

/// A coding agent that Pulse can be connected to.
pub struct Runtime {
    /// As typed on the command line; also the name of its program.
    pub name: &'static str,
    pub title: &'static str,
    /// The version that the tests run. `None` where asking for it would go to the network.
    pub(crate) tested_version: Option<&'static str>,
    /// The first is the default.
    pub(crate) scopes: &'static [Scope],
    /// What comes before a prompt that the agent should start with.
    pub(crate) prompt_flags: &'static [&'static str],
    pub(crate) protocol: Protocol,
    /// The variable that moves the agent's settings.
    pub(crate) folder_variable: &'static str,
    /// Where the settings are, given that variable's value and the user's home.
    pub(crate) folder: fn(Option<PathBuf>, PathBuf) -> PathBuf,
    /// What connects it, in the order to write it.
    pub(crate) entries: fn(&Wiring) -> Vec<Entry>,
    /// What in the user's own settings keeps those entries from working.
    pub(crate) obstacles: fn(&Wiring) -> Vec<Error>,
}

/// How an agent talks to `pulse hook`.
pub(crate) struct Protocol {
    pub(crate) events: &'static [Subscription],
    /// The most context that reaches the model whole. In bytes, which no host's unit exceeds.
    pub(crate) context_cap: usize,
    /// The values of `source` after which the model holds nothing that Pulse said.
    pub(crate) context_lost_on: &'static [&'static str],
    pub(crate) dialect: Dialect,
    /// The part of a prompt that a person wrote, if any.
    pub(crate) typed_part: fn(&str) -> Option<&str>,
    /// How a finished shell command went, if the event is about one and says so.
    pub(crate) command_result: fn(&Input) -> Option<CommandResult>,
    /// What Pulse said to a fork's parent, as far as that can be known at this time.
    pub(crate) held_by_fork: fn(&Input, Timestamp) -> Option<String>,
    /// The variable that holds the agent's process id, so that its claims can end when it does.
    pub(crate) process_variable: Option<&'static str>,
}

impl Protocol {
    /// What holds for a host unless its module says otherwise.
    pub(crate) const PLAIN: Self = Self {
        events: &[],
        // For hosts that state no cap: more than this crowds out the conversation.
        context_cap: 10_000,
        context_lost_on: &[],
        dialect: Dialect::Flat,
        typed_part: |prompt| Some(prompt),
        command_result: |_| None,
        held_by_fork: |input, _| input.held.clone(),
        process_variable: None,
    };
}

/// One of the host's events, and what it means.
pub(crate) struct Subscription {
    pub(crate) name: &'static str,
    pub(crate) moment: Moment,
    /// Spares a process for the events that Pulse would ignore.
    pub(crate) matcher: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Moment {
    Start,
    SubagentStart,
    Prompt,
    /// Context may be about to go, and nothing can be said until the next prompt.
    Compression,
    BeforeTool,
    AfterTool,
    /// The agent is waiting for the user, so files have stopped changing.
    Idle,
    End,
}

/// The shape of the answers that a host reads.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// `hookSpecificOutput`, with `permissionDecision` for a denial.
    Claude,
    /// The same context, with a top-level `decision` for a denial.
    Gemini,
    /// `context`, `notice`, `decision` and `reason`: Hermes's own, and that of Pulse's plugins.
    Flat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// One repository, in files that only this user sees.
    Local,
    /// Every folder. Pulse is silent outside its projects.
    User,
}

impl Runtime {
    pub fn all() -> &'static [&'static Self] {
        &RUNTIMES
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        let found = RUNTIMES.iter().find(|runtime| runtime.name.eq_ignore_ascii_case(name));
        found.copied().ok_or_else(|| {
            Error::invalid("runtime", format!("there is no runtime called `{name}`"))
                .hint(format!("choose one of {}", RUNTIMES.map(|runtime| runtime.name).join(", ")))
        })
    }

    pub fn default_scope(&self) -> Scope {
        self.scopes[0]
    }

    /// The agent's program, if it is on `PATH`.
    pub fn program(&self, env: &Environment) -> Option<PathBuf> {
        which::which_in(self.name, env.var_os("PATH"), env.cwd()).ok()
    }

    /// Whether the agent is on `PATH` or has left its settings on this machine.
    pub fn is_present(&self, env: &Environment) -> bool {
        self.program(env).is_some() || self.settings_folder(env).is_ok_and(|folder| folder.is_dir())
    }

    pub(crate) fn moment_of(&self, event: &str) -> Option<Moment> {
        self.protocol.events.iter().find(|known| known.name == event).map(|known| known.moment)
    }

    pub(crate) fn settings_folder(&self, env: &Environment) -> Result<PathBuf> {
        let user_home = env.user_home().ok_or_else(|| {
            Error::new(format!("cannot find the settings of {}", self.title)).hint("set HOME")
        })?;
        let moved = env.var_os(self.folder_variable).map(|folder| env.absolute(folder));
        Ok((self.folder)(moved, env.absolute(user_home)))
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

pub(crate) const fn on(name: &'static str, moment: Moment) -> Subscription {
    Subscription { name, moment, matcher: None }
}

impl Subscription {
    pub(crate) const fn matching(self, matcher: &'static str) -> Self {
        Self { matcher: Some(matcher), ..self }
    }
}
