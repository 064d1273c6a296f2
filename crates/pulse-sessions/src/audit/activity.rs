//! The calls of a session and its subagents, with each path resolved to a repository's file.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use itertools::Itertools;
use pulse_base::without_dots;
use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::Conversation;
use crate::conversation::{AccessKind, Action, Call, Status, Turn, turn_at_position, turn_at_time};
use crate::log::{Entry, Item};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
pub struct File {
    pub repo: String,
    pub path: String,
}

#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub turn: usize,
    pub call: &'a Call,
}

pub(super) struct Visit {
    pub step: usize,
    pub turn: usize,
    pub how: AccessKind,
}

pub(super) struct Activity<'a> {
    /// In the order in which they happened.
    pub steps: Vec<Step<'a>>,
    /// The steps that fetched something from Pulse by its id.
    fetches: Vec<Step<'a>>,
    visits: FxHashMap<File, Vec<Visit>>,
}

impl<'a> Activity<'a> {
    pub(super) fn of(conversation: &'a Conversation, turns: &[Turn], entries: &[Entry]) -> Self {
        let own = conversation
            .calls()
            .map(|(event, call)| (turn_at_position(turns, event.position), event.at, call));
        let delegated = conversation.subagents.iter().flat_map(Conversation::calls);
        let delegated =
            delegated.map(|(event, call)| (turn_at_time(turns, event.at), event.at, call));
        let mut timed: Vec<_> = own.chain(delegated).collect();
        if !conversation.subagents.is_empty() {
            timed.sort_by_key(|&(turn, at, _)| (turn, at));
        }
        let steps: Vec<_> = timed.into_iter().map(|(turn, _, call)| Step { turn, call }).collect();

        let checkouts = Checkouts::of(conversation, entries);
        let mut located = FxHashMap::default();
        let mut visits: FxHashMap<File, Vec<Visit>> = FxHashMap::default();
        for (step, &Step { turn, call }) in steps.iter().enumerate() {
            for access in call.accesses() {
                let path = &access.path;
                if let Some(file) = located.entry(path).or_insert_with(|| checkouts.locate(path)) {
                    let visit = Visit { step, turn, how: access.how };
                    visits.entry(File::clone(file)).or_default().push(visit);
                }
            }
        }
        let mut fetches = steps.clone();
        fetches.retain(|step| step.call.action == Action::Fetch && !step.call.has(Status::Failed));
        Self { steps, fetches, visits }
    }

    pub(super) fn visits_to(&self, file: &File) -> &[Visit] {
        self.visits.get(file).map_or(&[], Vec::as_slice)
    }

    /// Each file's first visit, earliest first.
    pub(super) fn first_visits(&self) -> impl Iterator<Item = (&File, &Visit)> {
        let first = self.visits.iter().filter_map(|(file, visits)| Some((file, visits.first()?)));
        first.sorted_by_key(|&(file, visit)| (visit.step, file))
    }

    pub(super) fn fetched_since(&self, id: &str, turn: usize) -> bool {
        let later = self.fetches.iter().filter(|step| step.turn >= turn);
        later.flat_map(|step| step.call.subject.split([' ', '@', '[', ']'])).any(|word| word == id)
    }
}

struct Checkouts<'a> {
    cwd: &'a Path,
    roots: BTreeSet<(&'a Path, &'a str)>,
}

impl<'a> Checkouts<'a> {
    fn of(conversation: &'a Conversation, entries: &'a [Entry]) -> Self {
        let logged_cwd = entries.iter().find_map(|entry| entry.cwd.as_deref());
        let roots = entries.iter().flat_map(|entry| &entry.checkouts);
        Self {
            cwd: conversation.folder.as_deref().or(logged_cwd).unwrap_or(Path::new("")),
            roots: roots.map(|(repo, root)| (root.as_path(), repo.as_str())).collect(),
        }
    }

    /// Checkouts are logged with symlinks resolved, but an agent's path may go through one.
    fn locate(&self, path: &str) -> Option<File> {
        let path = without_dots(&self.cwd.join(path));
        self.containing(&path).or_else(|| self.containing(&dunce::canonicalize(&path).ok()?))
    }

    /// Searches backwards to find the innermost checkout, as a worktree can be inside its clone.
    fn containing(&self, path: &Path) -> Option<File> {
        self.roots.iter().rev().find_map(|(root, repo)| {
            let inside = path.strip_prefix(root).ok()?.to_str()?;
            Some(File { repo: (*repo).to_owned(), path: inside.replace('\\', "/") })
        })
    }
}

impl File {
    pub(super) fn of(item: &Item) -> Option<Self> {
        let (repo, path) = (item.repo.clone()?, item.path.clone()?);
        (item.kind != "knowledge").then_some(Self { repo, path })
    }

    pub(super) fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

impl fmt::Display for File {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.repo, self.path)
    }
}
