//! The chance that an agent will go on to use a file: a logistic model over named features.
//!
//! `benchmark/train_pointers.py` fits the weights in `weights.json`.

use std::collections::HashMap;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use strum::Display;

use crate::Chance;

/// How many features an explanation lists.
const MAX_EXPLAINED: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, Display)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "title_case")]
pub(crate) enum Feature {
    /// Always 1.
    Base,
    /// The prompt names the file.
    Named,
    /// The log of its rank in a search for the prompt.
    Rank,
    /// Its score as a share of the best file's.
    ShareOfBest,
    /// Its points of evidence beyond the relevance threshold, within bounds.
    Evidence,
    /// The log of its rank in a search for the prompt together with the last reply.
    RankWithReply,
    NamedInReply,
    Test,
    Doc,
    Config,
    /// The log of its size.
    Size,
    /// It has the name of a file that was named or edited, as its test or its header does.
    SameName,
    /// The share of the named files, the best matches and the working set that are in its folder.
    SameFolder,
    /// The root of the share of the project's recent sessions that used it.
    UsedRecently,
    /// The log of the number of topical words in the prompt.
    PromptLength,
    /// The log of the number of other files that the prompt names.
    OthersNamed,
    /// The log of the size of the working set.
    WorkingSet,
    /// The share of the three best matches that the agent already has.
    BestAlreadyOpen,
    /// The log of the number of files in the project. The more there are, the less likely each is.
    ProjectSize,
    /// Its own score, which is high when many signals agree.
    Score,
    /// The prompt is short, and speaks of commits, branches or pull requests.
    AboutGit,
    Question,
    Subagent,
}

/// An agent that starts cold and one that is at work have weights of their own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Stage {
    Cold,
    FollowUp,
}

type Weights = HashMap<Stage, HashMap<Feature, f32>>;

static WEIGHTS: OnceLock<Weights> = OnceLock::new();

/// Replaces the built-in weights for this process, unless they have been used already.
pub(crate) fn use_weights(json: &str) -> serde_json::Result<()> {
    let weights = serde_json::from_str(json)?;
    WEIGHTS.get_or_init(|| weights);
    Ok(())
}

fn weights() -> &'static Weights {
    let built_in = include_str!("weights.json");
    WEIGHTS.get_or_init(|| serde_json::from_str(built_in).expect("the weights name known features"))
}

#[derive(Debug, Clone)]
pub(crate) struct Features {
    pub(crate) stage: Stage,
    pub(crate) values: Vec<(Feature, f32)>,
}

impl Features {
    pub(crate) fn chance(&self) -> f32 {
        let log_odds: f32 = self.contributions().map(|(_, amount)| amount).sum();
        1.0 / (1.0 + (-log_odds).exp())
    }

    pub(crate) fn explain(&self) -> Chance {
        let mut parts: Vec<_> = self.contributions().filter(|it| it.0 != Feature::Base).collect();
        parts.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        let part = |(feature, amount): &(Feature, f32)| format!("{feature} {amount:+.2}");
        let reasons = parts.iter().take(MAX_EXPLAINED).map(|it| part(it).to_lowercase()).collect();
        Chance { value: self.chance(), reasons }
    }

    fn contributions(&self) -> impl Iterator<Item = (Feature, f32)> {
        let weights = weights().get(&self.stage);
        self.values
            .iter()
            .filter_map(move |&(feature, value)| Some((feature, weights?.get(&feature)? * value)))
    }
}
