//! Search options: which checkouts to search, and ranking inputs that only the caller knows.

use std::path::{Path, PathBuf};

use pulse_store::{RepoName, RepoPath};

/// Selects the checkout to search for each repository; the default is its main checkout. A worktree
/// that is not indexed yet is answered from the main checkout's entries, but with paths into the
/// worktree, so files that differ there are reported as stale.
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
    pub viewpoint: Viewpoint,
    /// Ranks higher, but the other repositories are still searched.
    pub current_repo: Option<RepoName>,
    /// Only this repository's files and knowledge, and knowledge about the whole project.
    pub only_repo: Option<RepoName>,
    /// Patterns in `.gitignore` syntax whose files rank lower.
    pub deprioritise: Vec<String>,
    pub boosts: Vec<Boost>,
    /// The embedded summaries nearest to the query. Empty for a purely lexical search.
    pub nearest: Vec<Neighbour>,
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self {
            limit: 10,
            one_per_file: false,
            viewpoint: Viewpoint::default(),
            current_repo: None,
            only_repo: None,
            deprioritise: Vec::new(),
            boosts: Vec::new(),
            nearest: Vec::new(),
        }
    }
}

/// Raises the score of a recently used file, if the query already matches it.
#[derive(Debug, Clone)]
pub struct Boost {
    pub repo: RepoName,
    pub path: RepoPath,
    /// From 0 to 1.
    pub strength: f32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Neighbour {
    /// The key of an embedded summary.
    pub key: u64,
    pub cosine: f32,
}
