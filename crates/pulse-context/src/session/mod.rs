//! An agent's session: what it is told at its start and at each prompt, never twice.

mod ledger;
mod log;
mod roster;

use std::path::PathBuf;
use std::time::Instant;

use pulse_base::{Error, Result};

use self::ledger::{Ledger, Update};
pub use self::roster::{SessionState, SessionSummary, refuse_if_live, sessions};
use crate::packet::Weak;
use crate::text::{Budget, Entry, Held, Mark, render};
use crate::{Omission, Pulse};

/// One conversation with a model.
#[derive(Debug, Clone, Default)]
pub struct SessionKey {
    pub runtime: String,
    pub id: String,
    pub subagent: Option<String>,
    pub branch: Option<String>,
    /// The agent's own record of the session, which an audit reads later.
    pub session_file: Option<PathBuf>,
}

/// What the model holds as a conversation starts.
#[derive(Debug, Clone, Copy)]
pub enum Start<'a> {
    /// Nothing: a new session or subagent, or one that was cleared or compacted.
    Fresh,
    /// All that it was sent before, since the client replays it.
    Resume,
    /// Whatever Pulse delivered in `held`, the part of another conversation that it continues.
    Fork { held: &'a str },
}

#[derive(Debug, Clone, Default)]
pub struct Delivery {
    /// To be injected.
    pub text: Option<String>,
    /// Something that the user should hear of, though it did not stop the delivery.
    pub fault: Option<Error>,
}

pub struct Session<'a> {
    pulse: &'a Pulse,
    key: SessionKey,
}

impl Pulse {
    pub fn session(&self, key: SessionKey) -> Session<'_> {
        Session { pulse: self, key }
    }
}

impl Session<'_> {
    /// The map, or the part of it that the model does not hold. `cap` is the client's own limit.
    pub fn start(&self, how: Start, cap: Budget) -> Result<Delivery> {
        let started = Instant::now();
        let ledger = Ledger::open(self.pulse, &self.key)?;
        let inherited = match how {
            Start::Fresh => Some(Vec::new()),
            Start::Fork { held } => Some(Mark::all_in(held)),
            Start::Resume => None,
        };
        let held = inherited.clone().map_or_else(|| ledger.held(), Held::from_iter);

        let view = self.pulse.view()?;
        let map = self.pulse.read_in(&self.key).map_of(&view, cap)?;
        let news: Vec<_> = map.entries.iter().filter(|entry| !held.has(entry)).collect();
        let text =
            if news.len() == map.entries.len() { map.text } else { render(news.iter().copied()) };

        let noted = ledger.write(&Update {
            forget: inherited.is_some(),
            marks: inherited
                .into_iter()
                .flatten()
                .chain(news.into_iter().map(Entry::mark))
                .collect(),
            bytes: text.len(),
            map_over_budget: Some(map.over_budget),
        });
        let noted = noted.and(self.log_start(&text, started));
        let refreshed =
            if self.key.subagent.is_none() { self.pulse.refresh_in_background() } else { Ok(()) };
        Ok(Delivery::new(
            text,
            noted.and(refreshed).err().or_else(|| self.pulse.lasting_fault(&view)),
        ))
    }

    /// The packet for something that a person wrote.
    pub fn prompt(&self, prompt: &str, cap: Budget) -> Result<Delivery> {
        let started = Instant::now();
        let ledger = Ledger::open(self.pulse, &self.key)?;
        let view = self.pulse.view()?;
        let budget = self.pulse.context_budget().min(cap);
        let weak = if self.is_logged() { Weak::Listed } else { Weak::Skipped };
        let reader = self.pulse.read_in(&self.key);
        let packet = reader.packet(&view, prompt, &ledger.held(), budget, weak)?;

        let logged = self.log_prompt(prompt, &packet, started);
        let noted =
            ledger.write(&Update { marks: packet.marks, bytes: packet.bytes, ..Update::default() });
        let noted = noted.and(logged);
        let saw_stale = packet.omitted.iter().any(|omitted| omitted.reason == Omission::Stale);
        let refreshed = if saw_stale || self.pulse.doubts(&view) {
            self.pulse.refresh_in_background()
        } else {
            Ok(())
        };
        Ok(Delivery::new(
            packet.text,
            noted.and(refreshed).err().or_else(|| self.pulse.lasting_fault(&view)),
        ))
    }

    /// The agent has stopped, and has probably changed files.
    pub fn end_turn(&self) -> Result<()> {
        let refreshed = self.pulse.refresh_in_background();
        Ledger::open(self.pulse, &self.key)?.write(&Update::default()).and(refreshed)
    }

    /// Its ledger is kept, since the session may be resumed.
    pub fn end(&self) -> Result<()> {
        Ledger::open(self.pulse, &self.key)?.end_session()
    }
}

impl Delivery {
    fn new(text: String, fault: Option<Error>) -> Self {
        Self { text: Some(text).filter(|text| !text.is_empty()), fault }
    }
}
