//! The packet: what an agent is told about one prompt.

mod anchored;
mod builder;
pub(crate) mod certain;
mod continuation;
mod counterparts;
mod draft;
mod pointers;
mod prompt;
mod subject;

use jiff::Timestamp;
use pulse_base::Result;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::builder::PacketBuilder;
pub(crate) use self::pointers::{Candidate, Feature, Stage, use_weights};
pub(crate) use self::prompt::Prompt;
use crate::conversation::Conversation;
use crate::search::check_text;
use crate::text::{Budget, Delivered, Mark};
use crate::{Hit, OnProgress, Pulse, session};

#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Packet {
    /// Empty when nothing is worth the agent's attention.
    pub text: String,
    pub bytes: usize,
    pub estimated_tokens: usize,
    /// In tokens.
    pub budget: usize,
    pub items: Vec<Item>,
    pub omitted: Vec<Omitted>,
    /// When the index was last known to be current.
    #[schemars(with = "Option<String>")]
    pub indexed_at: Option<Timestamp>,
    pub warnings: Vec<String>,
    #[serde(skip)]
    pub(crate) marks: Vec<Mark>,
    /// The files that were considered, which a replay exports to train the model on.
    #[serde(skip)]
    pub(crate) candidates: Vec<Candidate>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Item {
    #[serde(flatten)]
    pub hit: Hit,
    /// Each signal with what it added to the score, such as `path +0.42`.
    pub reasons: Vec<String>,
    /// Set for a pointer that the pointer model chose.
    pub chance: Option<Chance>,
}

/// How likely the agent is to use a file.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Chance {
    /// From 0 to 1.
    pub value: f32,
    /// The features that moved the log-odds most, such as `named +2.60`.
    pub reasons: Vec<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Omitted {
    pub id: String,
    pub reason: Omission,
    /// Its path or title.
    pub label: String,
}

/// Why a match is not in the packet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Omission {
    /// The evidence is too weak to interrupt an agent with.
    Weak,
    /// The packet already has its maximum of this kind, or the agent is unlikely to use the file.
    Outranked,
    /// Rules are fetched, never injected.
    Rule,
    /// Its file has changed since it was indexed.
    Stale,
    /// The model already has it.
    Delivered,
    /// There was no room.
    Budget,
}

/// Builds the packet for `prompt` outside any session, so nothing is recorded as delivered.
pub(crate) fn resolve(
    pulse: &Pulse,
    prompt: &str,
    budget: Option<Budget>,
    progress: Option<OnProgress>,
) -> Result<Packet> {
    check_text("prompt", prompt)?;
    let out_of_date = pulse.refresher().catch_up(progress);
    let view = pulse.indexer().view()?;
    let mut packet = PacketBuilder {
        pulse,
        view: &view,
        conversation: &Conversation {
            popularity: session::popularity(pulse),
            ..Conversation::default()
        },
        broken_uses: &[],
        is_for_subagent: false,
        delivered: &Delivered::default(),
        budget: budget.unwrap_or_else(|| Budget::for_prompt(pulse.settings())),
        lists_weak_matches: true,
    }
    .build(&Prompt::search(pulse, &view.index, prompt)?)?;
    packet.warnings.extend(out_of_date);
    packet.warnings.extend(view.problem.map(|problem| problem.error().to_string()));
    Ok(packet)
}

impl Item {
    fn new(hit: Hit, reason: String) -> Self {
        Self { hit, reasons: vec![reason], chance: None }
    }
}

impl Omission {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Weak => "too weak a match to send unasked",
            Self::Outranked => "less likely to be used than those that were sent",
            Self::Rule => "rules are fetched, never injected",
            Self::Stale => "changed since it was indexed",
            Self::Delivered => "the agent already has it",
            Self::Budget => "no room in the budget",
        }
    }
}
