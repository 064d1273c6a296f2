//! What rules are asked about: some files and folders, or else the working directory.

use std::path::{Path, PathBuf};

use pulse_base::real_path;
use pulse_store::{Record, RepoName, RepoPath};

use crate::Pulse;
use crate::conversation::ProjectFile;

pub(super) struct Subject {
    /// `None` outside every repository.
    repo: Option<RepoName>,
    /// From the repository's root, which is itself the empty string.
    path: String,
    kind: SubjectKind,
}

enum SubjectKind {
    WorkingDirectory,
    Folder,
    File,
}

impl Subject {
    /// The working directory if it is in `repo`, and otherwise the root of `repo`.
    pub(super) fn here(pulse: &Pulse, repo: Option<&RepoName>) -> Self {
        let root = repo.and_then(|repo| pulse.location().checkout_of(repo));
        let inside = root.and_then(|root| RepoPath::inside(root, pulse.cwd()));
        let path = inside.map(|path| path.to_string()).unwrap_or_default();
        Self { repo: repo.cloned(), path, kind: SubjectKind::WorkingDirectory }
    }

    /// What `text` names: `REPO:PATH`, or a path from the working directory or the root of `repo`.
    /// It need not exist yet. A folder above repositories names each of them.
    pub(super) fn named(pulse: &Pulse, text: &str, repo: Option<&RepoName>) -> Vec<Self> {
        let prefixed = text.split_once(':').and_then(|(name, path)| {
            Some((&pulse.project().repo(name).ok()?.name, path.trim_start_matches('/')))
        });
        let (repo, text) = prefixed.map_or((repo, text), |(repo, path)| (Some(repo), path));
        let root = repo.and_then(|repo| pulse.location().checkout_of(repo));
        if let (Some(repo), None) = (repo, root) {
            // It is not on this machine, but its rules are.
            let is_file = Path::new(text).extension().is_some();
            return vec![Self::new(repo, text.trim_matches('/'), is_file)];
        }

        let from_here = prefixed.is_none() && root.is_none_or(|root| pulse.cwd().starts_with(root));
        let bases = from_here.then(|| pulse.cwd()).into_iter().chain(root);
        let missing_parts = |path: &PathBuf| path.ancestors().take_while(|it| !it.exists()).count();
        let Some(full) = bases.map(|base| real_path(&base.join(text))).min_by_key(missing_parts)
        else {
            return Vec::new();
        };
        let is_file = !full.is_dir() && !text.ends_with('/');
        let subjects = pulse.project().repos().iter().filter_map(|repo| {
            let root = pulse.location().checkout_of(&repo.name)?;
            match RepoPath::inside(root, &full) {
                _ if root.starts_with(&full) => Some(Self::new(&repo.name, "", false)),
                inside => Some(Self::new(&repo.name, inside?.as_str(), is_file)),
            }
        });
        subjects.collect()
    }

    pub(super) fn file(file: &ProjectFile) -> Self {
        Self::new(&file.repo, file.path.as_str(), true)
    }

    fn new(repo: &RepoName, path: &str, is_file: bool) -> Self {
        let kind = if is_file { SubjectKind::File } else { SubjectKind::Folder };
        Self { repo: Some(repo.clone()), path: path.to_owned(), kind }
    }

    /// Whether `rule` is one of the project's, or of this repository's.
    pub(super) fn is_in_repo_of(&self, rule: &Record) -> bool {
        rule.repo.is_none() || rule.repo == self.repo
    }

    pub(super) fn is_governed_by(&self, rule: &Record) -> bool {
        let is_in_scope = || match self.kind {
            SubjectKind::WorkingDirectory => rule.is_for_folder(&self.path),
            SubjectKind::Folder => rule.reaches_into(&self.path),
            SubjectKind::File => rule.covers(&self.path),
        };
        // A rule with a broken glob applies everywhere, which is safer than nowhere.
        let is_unscoped = || rule.paths.is_empty() || rule.check_paths().is_err();
        let is_anchored_here = rule.anchors.iter().any(|anchor| {
            Some(&anchor.repo) == self.repo.as_ref() && anchor.path.as_str() == self.path
        });
        is_anchored_here || self.is_in_repo_of(rule) && (is_unscoped() || is_in_scope())
    }
}
