//! The packet: what an agent is told about one prompt.

mod anchored;
mod offer;
mod surroundings;

use jiff::Timestamp;
use pulse_base::Result;
use pulse_index::Query;
use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::offer::Offer;
use crate::indexing::View;
use crate::search::check_text;
use crate::semantic::Access;
use crate::text::{Budget, Entry, Held, Mark, fit, render};
use crate::{Hit, OnProgress, Pulse};

/// More than a packet holds, since some will be rules, or too weak.
const CANDIDATES: usize = 14;

#[derive(Debug, Clone, Serialize, JsonSchema)]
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
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Item {
    #[serde(flatten)]
    pub hit: Hit,
    /// Each signal with what it added to the score, such as `path +0.42`.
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
    /// Enough better ones of its kind are in.
    Outranked,
    /// Rules are fetched, never injected.
    Rule,
    /// Its file has changed since it was indexed.
    Stale,
    /// The model holds it already.
    Delivered,
    /// There was no room.
    Budget,
}

/// Whether anyone will read which matches were too weak. Naming them takes a hook's time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weak {
    Listed,
    Skipped,
}

impl Pulse {
    /// What a new session's hook would inject for `prompt`, within `budget` or else
    /// `contextTokens`. It is noted in no ledger.
    pub fn resolve(
        &self,
        prompt: &str,
        budget: Option<Budget>,
        progress: Option<OnProgress>,
    ) -> Result<Packet> {
        check_text("prompt", prompt)?;
        let behind = self.catch_up(progress);
        let view = self.view()?;
        let budget = budget.unwrap_or_else(|| self.context_budget());
        let mut packet = self.packet(&view, prompt, &Held::default(), budget, Weak::Listed)?;
        packet
            .warnings
            .extend(behind.into_iter().chain(view.gap.map(|gap| gap.error().to_string())));
        Ok(packet)
    }

    pub(crate) fn context_budget(&self) -> Budget {
        Budget::tokens(self.settings().context_tokens as usize)
    }

    /// Chooses what the agent is told about `prompt`. Writes nothing.
    pub(crate) fn packet(
        &self,
        view: &View,
        prompt: &str,
        held: &Held,
        budget: Budget,
        weak: Weak,
    ) -> Result<Packet> {
        let mut offer = Offer::default();
        self.offer_failure(&mut offer, &view.index, prompt, budget);
        self.offer_matches(&mut offer, view, prompt, weak)?;
        self.offer_counterparts(&mut offer, &view.index);
        self.offer_anchored(&mut offer, prompt);
        self.offer_purposes(&mut offer, prompt);
        offer.withhold(held);
        self.offer_rules(&mut offer, held)?;
        self.offer_relationships(&mut offer, held)?;
        Ok(Packet::fit(offer, budget, view))
    }

    fn offer_matches(
        &self,
        offer: &mut Offer,
        view: &View,
        prompt: &str,
        weak: Weak,
    ) -> Result<()> {
        let query = Query::new(prompt, &self.settings().stopwords);
        if query.is_empty() {
            return Ok(());
        }
        let mut options = self.search_options(CANDIDATES);
        options.one_per_file = true;
        options.only_strong = weak == Weak::Skipped;
        options.nearest = self.neighbours(&view.index, prompt, Access::Borrow).unwrap_or_default();
        for found in view.index.search(&query, &options)? {
            self.offer_match(offer, &found);
        }
        Ok(())
    }
}

impl Packet {
    fn fit(mut offer: Offer, budget: Budget, view: &View) -> Self {
        let candidates = offer.take_by_importance();
        let entries: Vec<_> = candidates.iter().map(|candidate| &candidate.entry).collect();
        let (mut sent, mut items) = (Vec::new(), Vec::new());
        for (fitted, candidate) in fit(&entries, budget).into_iter().zip(candidates) {
            match (fitted, candidate.item) {
                (Some(entry), item) => {
                    sent.push(entry);
                    items.extend(item);
                }
                (None, Some(item)) => offer.omit(&item.hit, Omission::Budget),
                (None, None) => {}
            }
        }
        let text = render(&sent);
        Self {
            bytes: text.len(),
            estimated_tokens: Budget::estimate_tokens(&text),
            text,
            budget: budget.in_tokens(),
            items,
            omitted: offer.omitted,
            indexed_at: view
                .gap
                .is_none()
                .then(|| view.index.checked_at().try_into().ok())
                .flatten(),
            warnings: Vec::new(),
            marks: sent.iter().map(Entry::mark).collect(),
        }
    }
}

impl Omission {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Weak => "too weak a match to send unasked",
            Self::Outranked => "better ones of its kind are in",
            Self::Rule => "rules are fetched, never injected",
            Self::Stale => "changed since it was indexed",
            Self::Delivered => "the model holds it already",
            Self::Budget => "no room in the budget",
        }
    }
}
