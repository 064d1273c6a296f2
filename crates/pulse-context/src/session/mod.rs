//! An agent's session: the map at its start and a packet at each prompt, with nothing sent twice.

pub(crate) mod broken_uses;
mod holdout;
mod ledger;
mod list;
mod log;
mod working_set;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::time::Instant;

use pulse_base::units::count;
use pulse_base::{Error, Result, at_once};
use pulse_runtimes::ToolCall;
use pulse_sessions::log::Occasion;
use pulse_sessions::steps::{self, Step};

pub(crate) use self::ledger::popularity;
use self::ledger::{Ledger, Update};
pub use self::list::{SessionState, SessionSummary, refuse_if_live, sessions};
use crate::conversation::{Conversation, WorkingSet};
use crate::packet::{PacketBuilder, Prompt, certain};
use crate::search::check_text;
use crate::text::{Budget, Delivered, Entry, Mark, render};
use crate::{Omission, OnProgress, Packet, Pulse, map};

const MAX_FILES_IN_NOTICE: usize = 2;

/// A packet, and a fault that did not stop it from being built.
type Outcome = (Packet, Option<Error>);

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
    /// Nothing: a new session or subagent, or one that was cleared.
    Fresh,
    /// A summary of the conversation so far, which may lack the details of the work in hand, and
    /// the entries in `held`, the text that the compaction kept.
    Compacted { held: &'a str },
    /// All that it was sent before, since the runtime replays it.
    Resume,
    /// The same, except for the map, which the runtime does not keep with the conversation.
    ResumeWithoutMap,
    /// The entries in `held`, the text that it inherits from another conversation.
    Fork { held: &'a str },
}

#[derive(Debug, Clone, Default)]
pub struct Delivery {
    /// To be injected.
    pub text: Option<String>,
    /// One line that tells the user what was delivered, unless `deliveryNotice` is off.
    pub notice: Option<String>,
    /// Something that the user should hear of, though it did not stop the delivery.
    pub fault: Option<Error>,
}

pub struct Session<'a> {
    pub(crate) pulse: &'a Pulse,
    pub(crate) key: SessionKey,
}

impl Session<'_> {
    /// The map, less the entries that were already delivered. After a compaction, also the files
    /// that were being edited and their knowledge. `cap` is the runtime's size limit.
    pub fn start(&self, how: Start, cap: Budget) -> Result<Delivery> {
        if self.is_withheld() {
            let is_subagent = self.key.subagent.is_some();
            return self
                .withhold(if is_subagent { Occasion::Subagent } else { Occasion::Start }, None);
        }
        let started = Instant::now();
        let ledger = Ledger::open(self.pulse, &self.key)?;
        let inherited = match how {
            Start::Fresh => Some(Vec::new()),
            Start::Fork { held } | Start::Compacted { held } => Some(Mark::all_in(held)),
            Start::Resume | Start::ResumeWithoutMap => None,
        };
        let held = match how {
            Start::Resume => ledger.delivered(),
            _ => Delivered::from_iter(inherited.clone().unwrap_or_default()),
        };

        let (reader, view) = (self.as_reader(), self.pulse.indexer().view()?);
        let map = map::build(&reader, &view, cap)?;
        let undelivered: Vec<_> = map.entries.iter().filter(|entry| !held.has(entry)).collect();
        let mut text = if undelivered.len() == map.entries.len() {
            map.text
        } else {
            render(undelivered.iter().copied())
        };
        let mut marks = inherited.clone().unwrap_or_default();
        marks.extend(undelivered.into_iter().map(Entry::mark));
        if matches!(how, Start::Compacted { .. }) {
            let room = self.budget(Budget::bytes(cap.in_bytes().saturating_sub(text.len() + 1)));
            let working_set = ledger.working_set();
            let work = certain::after_compaction(&reader, &working_set, &ledger.delivered(), room)?;
            text = format!("{text}\n{}", work.text).trim_end().to_owned();
            marks.extend(work.marks);
        }

        let noted = ledger.write(&Update {
            forget: inherited.is_some(),
            marks,
            bytes: text.len(),
            map_over_budget: Some(map.over_budget),
            ..Update::default()
        });
        let noted = noted.and(self.log_start(&text, started));
        let refreshed =
            if self.key.subagent.is_none() { self.pulse.refresher().request() } else { Ok(()) };
        let fault =
            noted.and(refreshed).err().or_else(|| self.pulse.refresher().persistent_fault(&view));
        Ok(Delivery { text: Some(text).filter(|text| !text.is_empty()), notice: None, fault })
    }

    /// The packet for something that a person wrote, or for a subagent's task.
    pub fn prompt(&self, prompt: &str, cap: Budget) -> Result<Delivery> {
        if self.is_withheld() {
            return self.withhold(Occasion::Prompt, Some(prompt));
        }
        // A subagent's key names its parent's file.
        let file = self.key.session_file.as_deref().filter(|_| self.key.subagent.is_none());
        let recent =
            || file.map(|file| steps::recent(file, self.pulse.env().now())).unwrap_or_default();
        self.prompt_after(recent, prompt, cap).map(|outcome| self.deliver(outcome))
    }

    /// Like [`Self::prompt`], for a caller that can wait for the index and wants the whole packet.
    pub fn resolve(&self, prompt: &str, progress: Option<OnProgress>) -> Result<Packet> {
        check_text("prompt", prompt)?;
        let out_of_date = self.pulse.refresher().catch_up(progress);
        let (mut packet, fault) = match self.is_withheld() {
            true => (Packet::default(), self.withhold(Occasion::Prompt, Some(prompt))?.fault),
            false => self.prompt_after(Vec::new, prompt, Budget::UNLIMITED)?,
        };
        packet.warnings.extend(out_of_date.into_iter().chain(fault.map(|it| it.to_string())));
        Ok(packet)
    }

    /// The packet to add to a task that this conversation is handing to a subagent.
    pub fn delegate(&self, task: &str, cap: Budget) -> Result<Delivery> {
        if self.is_withheld() {
            return self.withhold(Occasion::Subagent, Some(task));
        }
        self.packet_for_subagent(task, cap).map(|outcome| self.deliver(outcome))
    }

    /// Notes the files that a finished call read or edited. Delivers, once, what is attached to
    /// them, which nearly always is nothing.
    pub fn after_tool_call(&self, call: &ToolCall, cap: Budget) -> Result<Delivery> {
        let started = Instant::now();
        let used = WorkingSet::of_call(self.pulse, call);
        if used.is_empty() || self.is_withheld() {
            return Ok(Delivery::default());
        }
        let ledger = Ledger::open(self.pulse, &self.key)?;
        let delivered = ledger.delivered();
        let broken = broken_uses::entries(self.pulse, &self.key, &delivered);
        let packet =
            certain::for_files(&self.as_reader(), &used, broken, &delivered, self.budget(cap))?;
        let logged = match packet.text.is_empty() {
            true => Ok(()),
            false => self.log_packet(Occasion::Tool, None, &packet, started),
        };
        let fault = ledger.write(&Update { used, ..Update::of(&packet) }).and(logged).err();
        Ok(self.deliver((packet, fault)))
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

    /// `recent` reads the end of the conversation so far, while the index is searched.
    pub(crate) fn prompt_after<Steps: AsRef<[Step]>>(
        &self,
        recent: impl FnOnce() -> Steps + Send,
        prompt: &str,
        cap: Budget,
    ) -> Result<Outcome> {
        let started = Instant::now();
        let view = OnceCell::new();
        let search = || -> Result<_> {
            let opened = self.pulse.indexer().view()?;
            let view = view.get_or_init(|| opened);
            Ok((view, Prompt::search(self.pulse, &view.index, prompt)?))
        };
        let (recalled, searched) = at_once(|| self.recall(recent().as_ref()), search)?;
        let ((ledger, conversation, delivered), (view, searched)) = (recalled?, searched?);
        let packet = PacketBuilder {
            pulse: &self.as_reader(),
            view,
            conversation: &conversation,
            broken_uses: &broken_uses::entries(self.pulse, &self.key, &delivered),
            is_for_subagent: self.key.subagent.is_some(),
            delivered: &delivered,
            budget: self.budget(cap),
            lists_weak_matches: self.is_logged(),
        }
        .build(&searched)?;

        let logged = self.log_packet(Occasion::Prompt, Some(prompt), &packet, started);
        let noted = ledger.write(&Update::of(&packet)).and(logged);
        let refresher = self.pulse.refresher();
        let saw_stale = packet.omitted.iter().any(|omitted| omitted.reason == Omission::Stale);
        let refreshed =
            if saw_stale || refresher.may_be_stale(view) { refresher.request() } else { Ok(()) };
        Ok((packet, noted.and(refreshed).err().or_else(|| refresher.persistent_fault(view))))
    }

    /// What the conversation has used and been sent.
    fn recall(&self, recent: &[Step]) -> Result<(Ledger<'_>, Conversation, Delivered)> {
        let ledger = Ledger::open(self.pulse, &self.key)?;
        let (working_set, popularity) = (ledger.working_set(), ledger.popularity());
        let mut conversation = Conversation { working_set, popularity, ..Conversation::default() };
        conversation.catch_up(self.pulse, recent);
        let delivered = ledger.delivered();
        Ok((ledger, conversation, delivered))
    }

    /// The subagent has no id yet and starts with nothing, so nothing is recorded as delivered.
    pub(crate) fn packet_for_subagent(&self, task: &str, cap: Budget) -> Result<Outcome> {
        let started = Instant::now();
        let popularity = Ledger::open(self.pulse, &self.key)?.popularity();
        let view = self.pulse.indexer().view()?;
        let packet = PacketBuilder {
            pulse: self.pulse,
            view: &view,
            conversation: &Conversation { popularity, ..Conversation::default() },
            broken_uses: &[],
            is_for_subagent: true,
            delivered: &Delivered::default(),
            budget: self.budget(cap),
            lists_weak_matches: self.is_logged(),
        }
        .build(&Prompt::search(self.pulse, &view.index, task)?)?;
        let fault = self.log_packet(Occasion::Subagent, Some(task), &packet, started).err();
        Ok((packet, fault))
    }

    fn deliver(&self, (packet, fault): Outcome) -> Delivery {
        let shows_notice = self.pulse.settings().delivery_notice && !packet.text.is_empty();
        let notice = shows_notice.then(|| notice(&packet));
        Delivery { text: Some(packet.text).filter(|text| !text.is_empty()), notice, fault }
    }

    fn budget(&self, cap: Budget) -> Budget {
        Budget::for_prompt(self.pulse.settings()).min(cap)
    }

    /// Some subagents start without the instruction files, so no subagent is assumed to have them.
    fn as_reader(&self) -> Pulse {
        match self.key.subagent {
            Some(_) => self.pulse.clone(),
            None => self.pulse.clone().read_by(&self.key.runtime),
        }
    }
}

/// "Pulse sent 1 record and 2 pointers (tokens.ts, login.ts)".
fn notice(packet: &Packet) -> String {
    let hits = || packet.items.iter().map(|item| &item.hit);
    let records = hits().filter(|hit| hit.record_type.is_some()).count();
    let files: Vec<_> = hits().filter_map(|hit| Some(hit.path.as_ref()?.file_name())).collect();
    let more = if files.len() > MAX_FILES_IN_NOTICE { ", …" } else { "" };
    let names = files[..files.len().min(MAX_FILES_IN_NOTICE)].join(", ");
    let pointers = format!(
        "{} ({}{more})",
        count(files.len(), "pointer"),
        names.replace(char::is_control, "")
    );
    match (records, files.len()) {
        (0, 0) => "Pulse sent a note about the project".to_owned(),
        (0, _) => format!("Pulse sent {pointers}"),
        (_, 0) => format!("Pulse sent {}", count(records, "record")),
        _ => format!("Pulse sent {} and {pointers}", count(records, "record")),
    }
}
