//! The calls of a session and its subagents, with each path resolved to a repository's file.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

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
    fetches: Vec<usize>,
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
                if let Some(file) =
                    located.entry(&access.path).or_insert_with(|| checkouts.locate(&access.path))
                {
                    visits.entry(File::clone(file)).or_default().push(Visit {
                        step,
                        turn,
                        how: access.how,
                    });
                }
            }
        }
        let fetches =
            (0..steps.len()).filter(|&step| steps[step].call.action == Action::Fetch).collect();
        Self { steps, fetches, visits }
    }

    pub(super) fn visits_to(&self, file: &File) -> &[Visit] {
        self.visits.get(file).map_or(&[], Vec::as_slice)
    }

    pub(super) fn first_visits(&self) -> impl Iterator<Item = (&File, &Visit)> {
        self.visits.iter().filter_map(|(file, visits)| Some((file, visits.first()?)))
    }

    pub(super) fn fetches_of(&self, id: &str) -> impl Iterator<Item = &Step<'a>> {
        self.fetches.iter().map(|&step| &self.steps[step]).filter(move |step| step.fetches(id))
    }
}

impl Step<'_> {
    fn fetches(&self, id: &str) -> bool {
        let call = self.call;
        call.action == Action::Fetch
            && !call.has(Status::Failed)
            && call.subject.split([' ', '@', '[', ']']).any(|word| word == id)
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
