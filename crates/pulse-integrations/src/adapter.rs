//! How Pulse connects to a runtime. Each module of [`crate::adapters`] fills in one [`Adapter`].

use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use pulse_base::{Environment, Error, Result};
use pulse_runtimes::Runtime;
use serde::{Deserialize, Serialize};

use crate::adapters;
use crate::hook::{CommandResult, Input};
use crate::install::{Entry, Wiring};

/// The hook protocol of one runtime, and the settings that connect it to Pulse.
pub struct Adapter {
    pub(crate) runtime: &'static Runtime,
    /// The version that the tests run. `None` where asking for it would go to the network.
    pub(crate) tested_version: Option<&'static str>,
    /// The first is the default.
    pub(crate) scopes: &'static [Scope],
    /// What comes before a prompt that the agent should start with.
    pub(crate) prompt_flags: &'static [&'static str],
    pub(crate) protocol: Protocol,
    /// What connects it, in the order to write it.
    pub(crate) entries: fn(&Wiring) -> Vec<Entry>,
    /// What in the user's own settings keeps those entries from working.
    pub(crate) obstacles: fn(&Wiring) -> Vec<Error>,
}

/// How an agent talks to `pulse hook`.
pub(crate) struct Protocol {
    /// The most context that reaches the model whole. In bytes, which no host's unit exceeds.
    pub(crate) context_cap: usize,
    /// The values of `source` after which the model holds nothing that Pulse said.
    pub(crate) context_lost_on: &'static [&'static str],
    pub(crate) dialect: Dialect,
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
        // For hosts that state no cap: more than this crowds out the conversation.
        context_cap: 10_000,
        context_lost_on: &[],
        dialect: Dialect::Flat,
        command_result: |_| None,
        held_by_fork: |input, _| input.held.clone(),
        process_variable: None,
    };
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

impl Adapter {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        Runtime::all().filter_map(|runtime| adapters::of(runtime.id))
    }

    pub fn named(name: &str) -> Result<&'static Self> {
        name.parse().ok().and_then(adapters::of).ok_or_else(|| {
            let names: Vec<_> = Self::all().map(Self::name).collect();
            Error::invalid("runtime", format!("there is no runtime called `{name}`"))
                .hint(format!("choose one of {}", names.join(", ")))
        })
    }

    /// As typed on the command line; also the name of the runtime's program.
    pub fn name(&self) -> &'static str {
        self.runtime.id.name()
    }

    pub fn title(&self) -> &'static str {
        self.runtime.title
    }

    pub fn default_scope(&self) -> Scope {
        self.scopes[0]
    }

    /// The agent's program, if it is on `PATH`.
    pub fn program(&self, env: &Environment) -> Option<PathBuf> {
        which::which_in(self.name(), env.var_os("PATH"), env.cwd()).ok()
    }

    /// Whether the agent is on `PATH` or has left its settings on this machine.
    pub fn is_present(&self, env: &Environment) -> bool {
        self.program(env).is_some() || self.settings_folder(env).is_ok_and(|folder| folder.is_dir())
    }

    pub(crate) fn settings_folder(&self, env: &Environment) -> Result<PathBuf> {
        self.runtime.settings_folder(env).ok_or_else(|| {
            Error::new(format!("cannot find the settings of {}", self.title())).hint("set HOME")
        })
    }
}

impl fmt::Debug for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
