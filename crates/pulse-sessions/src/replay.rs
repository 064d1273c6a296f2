//! The report of a replay: what Pulse would have sent, and whether the agent went there.

use jiff::Timestamp;
use serde::Serialize;

use crate::conversation::clip;

const QUOTE_CHARACTERS: usize = 120;

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    pub totals: Totals,
    /// Oldest first.
    pub sessions: Vec<Session>,
    /// Each file that was passed over, with the cause.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Session {
    pub id: String,
    pub runtime: String,
    pub started_at: Option<Timestamp>,
    /// The commit that it began on. `None` if git has none that old, so that today's was used.
    pub commit: Option<String>,
    pub turns: Vec<Turn>,
}

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    #[serde(flatten)]
    pub request: Request,
    /// How many of the files that it used for the first time it edited.
    pub new_edited_files: usize,
    /// How many of those the packet pointed at.
    pub new_edited_files_pointed_at: usize,
    pub subagents: Vec<Request>,
}

/// A prompt or a subagent's task, and the packet for it.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    /// The start of its text, with secrets masked.
    pub prompt: String,
    pub pointers: Vec<Pointer>,
    /// How many files the agent used for the first time in answering it.
    pub new_files: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct Pointer {
    pub repo: String,
    pub path: String,
    /// Whether the agent, which did not have the file yet, went on to read or edit it.
    pub used: bool,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    pub first_prompts: Tally,
    pub follow_ups: Tally,
    pub subagents: Tally,
    /// Pointed at, of the files that were edited in the turn that first used them.
    pub new_edited_files: Share,
    /// Without a pointer, of the turns that used no new file.
    pub silent_turns: Share,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    /// With a pointer, of all prompts.
    pub prompts: Share,
    /// Used, of all pointers.
    pub pointers: Share,
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Share {
    pub count: usize,
    pub of: usize,
}

impl Replay {
    pub fn add(&mut self, session: Session) {
        let totals = &mut self.totals;
        for (number, turn) in session.turns.iter().enumerate() {
            let tally =
                if number == 0 { &mut totals.first_prompts } else { &mut totals.follow_ups };
            tally.add(&turn.request);
            turn.subagents.iter().for_each(|task| totals.subagents.add(task));
            totals.new_edited_files.count += turn.new_edited_files_pointed_at;
            totals.new_edited_files.of += turn.new_edited_files;
            if turn.request.new_files == 0 {
                totals.silent_turns.add(turn.request.pointers.is_empty());
            }
        }
        self.sessions.push(session);
    }
}

impl Session {
    /// "claude, 2026-03-02 14:05 UTC, at 1a2b3c4".
    pub fn describe(&self) -> String {
        let time = self.started_at.map(|time| time.strftime(", %F %R UTC").to_string());
        let code = match &self.commit {
            Some(commit) => format!("at {commit:.7}"),
            None => "on today's code".to_owned(),
        };
        format!("{}{}, {code}", self.runtime, time.unwrap_or_default())
    }
}

impl Totals {
    /// Each headline figure with its label.
    pub fn figures(&self) -> [(&'static str, Share); 5] {
        [
            ("Pointers used, on first prompts", self.first_prompts.pointers),
            ("Pointers used, on follow-ups", self.follow_ups.pointers),
            ("Pointers used, by subagents", self.subagents.pointers),
            ("Newly edited files pointed at", self.new_edited_files),
            ("Silent when no new file was used", self.silent_turns),
        ]
    }
}

impl Request {
    pub fn new(prompt: &str) -> Self {
        let prompt = clip(&pulse_syntax::mask_secrets(prompt), QUOTE_CHARACTERS).into();
        Self { prompt, ..Self::default() }
    }
}

impl Tally {
    fn add(&mut self, request: &Request) {
        self.prompts.add(!request.pointers.is_empty());
        request.pointers.iter().for_each(|pointer| self.pointers.add(pointer.used));
    }
}

impl Share {
    pub fn rate(self) -> Option<f64> {
        (self.of > 0).then(|| self.count as f64 / self.of as f64)
    }

    fn add(&mut self, counts: bool) {
        self.count += usize::from(counts);
        self.of += 1;
    }
}
