//! Where a search stands, and what the caller knows that the index does not.

use std::path::{Path, PathBuf};

use pulse_store::{RepoName, RepoPath};

use crate::rank::Signal;

/// The checkouts that a reader sees. A repository that is not named shows its main checkout, and
/// so does one whose worktree has not been indexed yet; passages then point into the worktree all
/// the same, so that those which differ there are stale.
#[derive(Debug, Clone, Default)]
pub struct Viewpoint {
    pub checkouts: Vec<(RepoName, PathBuf)>,
}

impl Viewpoint {
    pub(crate) fn root_of(&self, repo: &RepoName) -> Option<&Path> {
        self.checkouts.iter().find(|(name, _)| name == repo).map(|(_, root)| root.as_path())
    }
}

#[derive(Debug, Clone)]
pub struct SearchOptions {
    pub limit: usize,
    /// Only the best passage of each file.
    pub one_per_file: bool,
    /// Only the matches that clear the bar, which saves unpacking the rest.
    pub only_strong: bool,
    pub viewpoint: Viewpoint,
    /// Preferred, never the only one searched.
    pub current_repo: Option<RepoName>,
    /// Only this repository's files and knowledge, and knowledge about the whole project.
    pub only_repo: Option<RepoName>,
    /// Patterns in `.gitignore` syntax whose files rank lower.
    pub deprioritise: Vec<String>,
    pub boosts: Vec<Boost>,
    /// The [gists](crate::Gist) nearest in meaning to the query. Empty for a lexical search.
    pub nearest: Vec<Neighbour>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            limit: 10,
            one_per_file: false,
            only_strong: false,
            viewpoint: Viewpoint::default(),
            current_repo: None,
            only_repo: None,
            deprioritise: Vec::new(),
            boosts: Vec::new(),
            nearest: Vec::new(),
        }
    }
}

/// Lifts something that the query already matches. It never makes a match clear the bar.
#[derive(Debug, Clone)]
pub struct Boost {
    /// [`Signal::Heat`], [`Signal::Link`] or [`Signal::Anchor`].
    pub signal: Signal,
    pub target: Target,
    /// From 0 to 1.
    pub strength: f32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Repo(RepoName),
    File(RepoName, RepoPath),
    /// A knowledge record, by its id.
    Note(String),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbour {
    /// The [key](crate::Gist::key) of a gist.
    pub key: u64,
    pub cosine: f32,
}
