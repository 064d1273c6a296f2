//! What every command is given: the environment, the global flags and the terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Read};

use pulse_base::{Code, Environment, Error, Explain, Result};
use pulse_context::{Pulse, Selection};
use pulse_store::{Home, Location};
use serde::Serialize;

use crate::arguments::Global;
use crate::terminal::{self, Page, Progress, warning};

/// Far above a pasted log, and far below what would strain memory.
const STDIN_LIMIT: u64 = 16 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Success,
    /// Also the end of a check that found problems and has printed them.
    Failure,
    /// Status 2, which agents read as "block": a policy denial, or invalid input to `analyze`.
    Refused,
    /// The status of a program that Pulse ran for the user.
    Child(u8),
}

impl Exit {
    pub(crate) fn status(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Refused => 2,
            Self::Child(status) => status,
        }
    }

    pub(crate) fn success_if(passed: bool) -> Self {
        if passed { Self::Success } else { Self::Failure }
    }
}

pub(crate) struct Invocation {
    pub(crate) env: Environment,
    pub(crate) json: bool,
    /// `--project`, as typed.
    pub(crate) project: Option<String>,
    /// `--repo`, as typed.
    pub(crate) repo: Option<String>,
}

impl Invocation {
    pub(crate) fn new(env: Environment, global: Global) -> Self {
        Self { env, json: global.json, project: global.project, repo: global.repo }
    }

    pub(crate) fn home(&self) -> Result<Home> {
        Home::locate(&self.env)
    }

    pub(crate) fn selection(&self) -> Selection {
        Selection { project: self.project.clone(), repo: self.repo.clone() }
    }

    /// The project that the working directory and the global flags select.
    pub(crate) fn pulse(&self) -> Result<Pulse> {
        Pulse::open(&self.env, &self.selection())
    }

    /// Like [`Self::pulse`], but being outside every project is not an error.
    pub(crate) fn pulse_if_any(&self) -> Result<Option<Pulse>> {
        match self.pulse() {
            Err(error) if error.code == Code::NoProject => Ok(None),
            pulse => pulse.map(Some),
        }
    }

    /// The project and repository that the flags and the working directory name.
    pub(crate) fn location(&self) -> Result<Location> {
        self.home()?.locate_work(self.env.cwd(), self.project.as_deref(), self.repo.as_deref())
    }

    /// Prints `value` as JSON, or else what `render` writes about it.
    pub(crate) fn print<T: Serialize + ?Sized>(
        &self,
        value: &T,
        render: impl FnOnce(&mut Page),
    ) -> Result<Exit> {
        if self.json {
            terminal::write_json(value)?;
        } else {
            let mut page = Page::for_stdout();
            render(&mut page);
            terminal::write_stdout(&page.into_string())?;
        }
        Ok(Exit::Success)
    }

    /// Warns on stderr. Under `--json` each line there is an object, and so is this one.
    pub(crate) fn warn(&self, message: impl Display) {
        if self.json {
            let message = message.to_string();
            terminal::write_event(&self.env, &terminal::Event::Warning { message: &message });
        } else {
            let mut page = Page::for_stderr();
            page.line(warning("warning: ") + message.to_string());
            terminal::write_stderr(&page.into_string());
        }
    }

    /// For warnings that are part of a result, and so need no second mention under `--json`.
    pub(crate) fn show_warnings(&self, warnings: &[String]) {
        warnings.iter().filter(|_| !self.json).for_each(|warning| self.warn(warning));
    }

    /// `command` reads like "Indexing shop". The bar goes when the value is dropped.
    pub(crate) fn progress(&self, command: impl Into<String>) -> Progress {
        Progress::new(command.into(), self.json.then(|| self.env.clone()))
    }

    /// Whether there is a person to ask.
    pub(crate) fn is_interactive(&self) -> bool {
        !self.json && io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Asks a yes-or-no question. With nobody to ask, the answer is no.
    pub(crate) fn confirm(&self, question: &str, default: bool) -> Result<bool> {
        if self.is_interactive() { terminal::confirm(question, default) } else { Ok(false) }
    }

    /// The argument itself, or standard input when it is `-`.
    pub(crate) fn text_or_stdin(&self, argument: String) -> Result<String> {
        if argument != "-" {
            return Ok(argument);
        }
        let mut bytes = Vec::new();
        io::stdin().take(STDIN_LIMIT + 1).read_to_end(&mut bytes).cannot("read standard input")?;
        if bytes.len() as u64 > STDIN_LIMIT {
            let message = format!("standard input is over {} MiB", STDIN_LIMIT >> 20);
            return Err(Error::invalid("stdin", message).hint("pass only the part that matters"));
        }
        Ok(pulse_base::decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes).into()))
    }
}
