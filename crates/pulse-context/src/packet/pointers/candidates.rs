//! The files that a packet could point at, each with its features.

use indexmap::IndexMap;
use pulse_index::{Kind, Role, Scored, subject_of_file};

use super::model::{Feature, Features, Stage};
use crate::conversation::{Conversation, ProjectFile};

/// The rank of a file that a search did not return.
const UNRANKED: usize = 40;
const BEST_MATCHES: usize = 3;
const LATEST_EDITS: usize = 4;
const MAX_EVIDENCE: i32 = 10;
/// Sizes are measured against this one, so that an ordinary file's adds nothing to its chance.
const ORDINARY_BYTES: f32 = 8_000.0;
const ORDINARY_FILES: f32 = 400.0;
const ORDINARY_PROMPT_WORDS: f32 = 10.0;

/// What is known about a prompt besides its matches.
pub(super) struct Occasion<'a> {
    pub(super) conversation: &'a Conversation,
    pub(super) topical_words: usize,
    pub(super) project_files: usize,
    pub(super) is_about_git: bool,
    pub(super) is_question: bool,
    pub(super) is_for_subagent: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Candidate {
    pub(crate) file: ProjectFile,
    pub(crate) features: Features,
    /// Its position among the matches for the prompt, and for the prompt with the last reply.
    pub(super) positions: [Option<usize>; 2],
    pub(super) is_named: bool,
    pub(super) is_relevant: bool,
    pub(super) evidence: i32,
    pub(super) share_of_best: f32,
}

/// A file's rank among the files of one search, and its position among all the matches.
type Ranking<'a> = IndexMap<ProjectFile, (usize, &'a Scored<'a>)>;

/// Every file that either search found, in the order of the first.
pub(super) fn collect(
    occasion: &Occasion,
    for_prompt: &[Scored],
    with_reply: &[Scored],
) -> Vec<Candidate> {
    let Conversation { working_set, popularity, .. } = occasion.conversation;
    let stage = if occasion.conversation.is_cold() { Stage::Cold } else { Stage::FollowUp };
    let (for_prompt, with_reply) = (ranking(for_prompt), ranking(with_reply));
    let best_score = for_prompt.first().map_or(1.0, |(_, (_, best))| best.score);
    let best = || for_prompt.keys().take(BEST_MATCHES);
    let already_open = best().filter(|file| working_set.contains(file)).count();

    let named = for_prompt.iter().filter(|(_, (_, it))| it.named == 1.0).map(|(file, _)| file);
    let named: Vec<_> = named.collect();
    let central = named.iter().copied().chain(working_set.edited().take(LATEST_EDITS));
    let names: Vec<_> = central.map(|file| (file, subject_of_file(file.path.as_str()))).collect();
    let nearby = named.iter().copied().chain(best()).chain(working_set.iter().map(|it| it.0));
    let nearby: Vec<_> = nearby.collect();

    let candidate = |(file, (_, any)): (&ProjectFile, &(usize, &Scored))| {
        let found = for_prompt.get(file).map(|(_, found)| found);
        let named_here = found.map_or(0.0, |found| found.named);
        let named_in_reply = with_reply.get(file).map_or(0.0, |(_, it)| it.named) - named_here;
        let evidence = found.map_or(-MAX_EVIDENCE, |found| found.evidence);
        let share_of_best = found.map_or(0.0, |found| found.score / best_score);
        let rank = |ranking: &Ranking| log(ranking.get_index_of(file).unwrap_or(UNRANKED));
        let name = subject_of_file(file.path.as_str());
        let neighbours = nearby.iter().filter(|it| **it != file && it.folder() == file.folder());
        let flag = |holds: bool| f32::from(u8::from(holds));
        let values = vec![
            (Feature::Base, 1.0),
            (Feature::Named, named_here),
            (Feature::Rank, rank(&for_prompt)),
            (Feature::ShareOfBest, share_of_best),
            (Feature::Evidence, evidence.clamp(-MAX_EVIDENCE, MAX_EVIDENCE) as f32),
            (
                Feature::RankWithReply,
                if with_reply.is_empty() { rank(&for_prompt) } else { rank(&with_reply) },
            ),
            (Feature::NamedInReply, named_in_reply.max(0.0)),
            (Feature::Test, flag(any.role == Role::Test)),
            (Feature::Doc, flag(any.kind == Kind::Doc)),
            (Feature::Config, flag(any.kind == Kind::Config)),
            (Feature::Size, (any.bytes as f32 / ORDINARY_BYTES).ln().clamp(-2.0, 2.0)),
            (Feature::SameName, flag(names.iter().any(|it| it.0 != file && it.1 == name))),
            (Feature::SameFolder, neighbours.count() as f32 / nearby.len().max(1) as f32),
            (Feature::UsedRecently, popularity.get(file).map_or(0.0, |share| share.sqrt())),
            (Feature::PromptLength, log(occasion.topical_words) - ORDINARY_PROMPT_WORDS.ln()),
            (Feature::OthersNamed, if named_here == 1.0 { 0.0 } else { log(named.len()) }),
            (Feature::WorkingSet, log(working_set.len())),
            (Feature::BestAlreadyOpen, already_open as f32 / BEST_MATCHES as f32),
            (
                Feature::ProjectSize,
                (occasion.project_files as f32 / ORDINARY_FILES).ln().clamp(-1.5, 1.5),
            ),
            (Feature::Score, found.map_or(0.0, |found| found.score)),
            (Feature::AboutGit, flag(occasion.is_about_git)),
            (Feature::Question, flag(occasion.is_question)),
            (Feature::Subagent, flag(occasion.is_for_subagent)),
        ];
        Candidate {
            file: file.clone(),
            features: Features { stage, values },
            positions: [&for_prompt, &with_reply].map(|it| it.get(file).map(|(at, _)| *at)),
            is_named: named_here == 1.0,
            is_relevant: found.is_some_and(|found| found.is_relevant),
            evidence,
            share_of_best,
        }
    };
    let others = with_reply.iter().filter(|(file, _)| !for_prompt.contains_key(*file));
    for_prompt.iter().chain(others).map(candidate).collect()
}

fn ranking<'a>(matches: &'a [Scored<'a>]) -> Ranking<'a> {
    let files = matches.iter().enumerate().filter(|(_, it)| it.kind != Kind::Knowledge);
    files.filter_map(|(at, it)| Some((ProjectFile::new(it.repo, it.path)?, (at, it)))).collect()
}

fn log(count: usize) -> f32 {
    (count as f32).ln_1p()
}
