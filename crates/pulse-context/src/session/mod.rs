//! An agent's session: the map at its start and a packet at each prompt, with nothing sent twice.

mod ledger;
mod list;
mod log;

use std::path::PathBuf;
use std::time::Instant;

use pulse_base::{Error, Result};

use self::ledger::{Ledger, Update};
pub use self::list::{SessionState, SessionSummary, refuse_if_live, sessions};
use crate::packet::PacketBuilder;
use crate::text::{Budget, Delivered, Entry, Mark, render};
use crate::{Omission, Pulse, map};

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

/// What the model already has in its context when a conversation starts.
#[derive(Debug, Clone, Copy)]
pub enum Start<'a> {
    /// Nothing: a new session or subagent, or one that was cleared or compacted.
    Fresh,
    /// All that it was sent before, since the runtime replays it.
    Resume,
    /// The entries in `held`, the text that it inherits from another conversation.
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
    pub(crate) pulse: &'a Pulse,
    pub(crate) key: SessionKey,
}

impl Session<'_> {
    /// The map, less the entries that were already delivered. `cap` is the runtime's size limit.
    pub fn start(&self, how: Start, cap: Budget) -> Result<Delivery> {
        let started = Instant::now();
        let ledger = Ledger::open(self.pulse, &self.key)?;
        let inherited = match how {
            Start::Fresh => Some(Vec::new()),
            Start::Fork { held } => Some(Mark::all_in(held)),
            Start::Resume => None,
        };
        let held = inherited.clone().map_or_else(|| ledger.delivered(), Delivered::from_iter);

        let view = self.pulse.indexer().view()?;
        let map = map::build(&self.as_reader(), &view, cap)?;
        let undelivered: Vec<_> = map.entries.iter().filter(|entry| !held.has(entry)).collect();
        let text = if undelivered.len() == map.entries.len() {
            map.text
        } else {
            render(undelivered.iter().copied())
        };

        let noted = ledger.write(&Update {
            forget: inherited.is_some(),
            marks: inherited
                .into_iter()
                .flatten()
                .chain(undelivered.into_iter().map(Entry::mark))
                .collect(),
            bytes: text.len(),
            map_over_budget: Some(map.over_budget),
        });
        let noted = noted.and(self.log_start(&text, started));
        let refreshed =
            if self.key.subagent.is_none() { self.pulse.refresher().request() } else { Ok(()) };
        Ok(Delivery::new(
            text,
            noted.and(refreshed).err().or_else(|| self.pulse.refresher().persistent_fault(&view)),
        ))
    }

    /// The packet for something that a person wrote.
    pub fn prompt(&self, prompt: &str, cap: Budget) -> Result<Delivery> {
        let started = Instant::now();
        let ledger = Ledger::open(self.pulse, &self.key)?;
        let view = self.pulse.indexer().view()?;
        let packet = PacketBuilder {
            pulse: &self.as_reader(),
            view: &view,
            prompt,
            delivered: &ledger.delivered(),
            budget: Budget::for_prompt(self.pulse.settings()).min(cap),
            lists_weak_matches: self.is_logged(),
        }
        .build()?;

        let logged = self.log_prompt(prompt, &packet, started);
        let noted =
            ledger.write(&Update { marks: packet.marks, bytes: packet.bytes, ..Update::default() });
        let noted = noted.and(logged);
        let saw_stale = packet.omitted.iter().any(|omitted| omitted.reason == Omission::Stale);
        let refreshed = if saw_stale || self.pulse.refresher().may_be_stale(&view) {
            self.pulse.refresher().request()
        } else {
            Ok(())
        };
        Ok(Delivery::new(
            packet.text,
            noted.and(refreshed).err().or_else(|| self.pulse.refresher().persistent_fault(&view)),
        ))
    }

    /// The agent has stopped, and has probably changed files.
    pub fn end_turn(&self) -> Result<()> {
        let refreshed = self.pulse.refresher().request();
        Ledger::open(self.pulse, &self.key)?.write(&Update::default()).and(refreshed)
    }

    /// Its ledger is kept, since the session may be resumed.
    pub fn end(&self) -> Result<()> {
        Ledger::open(self.pulse, &self.key)?.end_session()
    }

    /// Some subagents start without the instruction files, so no subagent is assumed to have them.
    fn as_reader(&self) -> Pulse {
        match self.key.subagent {
            Some(_) => self.pulse.clone(),
            None => self.pulse.clone().read_by(&self.key.runtime),
        }
    }
}

impl Delivery {
    fn new(text: String, fault: Option<Error>) -> Self {
        Self { text: Some(text).filter(|text| !text.is_empty()), fault }
    }
}
