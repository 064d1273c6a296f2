//! A policy applied to changes that have already been made.

use std::collections::BTreeSet;

use pulse_base::{Environment, Error, Git, Result, decode, read_text};
use serde::Serialize;

use super::{MAX_CHECKED_FILE_BYTES, Policy, Violation};
use crate::TaskScope;
use crate::scope::RepoFile;

#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// How many files the diff changes.
    pub files: usize,
    pub violations: Vec<Violation>,
}

/// The two versions of a repository to compare.
struct Diff {
    git: Git,
    /// `None` before the first commit.
    base: Option<String>,
    /// `None` for the working tree.
    head: Option<String>,
}

impl Policy {
    /// Checks the changes in the task's repositories since their merge base with `revision`:
    /// commits, uncommitted work and new files. `A..B` checks only the commits between the two.
    pub fn review(&self, env: &Environment, scope: &TaskScope, revision: &str) -> Result<Review> {
        let scope = &scope.with_own_roots(self.roots.as_deref());
        let mut review = Review::default();
        for repository in scope.own() {
            let diff = Diff::of(Git::new(env, &repository.root), revision)?;
            for path in diff.paths()? {
                let file = RepoFile { repository, path };
                review.files += 1;
                review.violations.extend(self.review_file(&file, &diff, scope)?);
            }
        }
        Ok(review)
    }

    fn review_file(
        &self,
        repo_file: &RepoFile,
        diff: &Diff,
        scope: &TaskScope,
    ) -> Result<Vec<Violation>> {
        let file = repo_file.file();
        let before = || diff.base.as_ref().and_then(|base| diff.text_at(base, &repo_file.path));
        // Adding the policy file is allowed; only changing it is not.
        if file == self.file && before().is_none() {
            return Ok(Vec::new());
        }
        let mut violations = Vec::from_iter(self.writes.violation(&file, &self.file, scope));
        if self.dependencies.apply_to(&file) {
            let after = match &diff.head {
                Some(head) => diff.text_at(head, &repo_file.path),
                None => read_text(&file, MAX_CHECKED_FILE_BYTES)?,
            };
            let (before, after) = (before().unwrap_or_default(), after.unwrap_or_default());
            violations.extend(self.dependencies.violations(repo_file, &before, &after, scope));
        }
        Ok(violations)
    }
}

impl Diff {
    fn of(git: Git, revision: &str) -> Result<Self> {
        let commit = |name: &str| {
            let name = if name.is_empty() { "HEAD" } else { name };
            git.commit(name).ok_or_else(|| {
                Error::invalid("diff", format!("`{name}` is not a commit of this repository")).hint(
                    "name a branch, tag or commit; a shallow clone may have to fetch it first",
                )
            })
        };
        if revision == "HEAD" {
            return Ok(Self { base: git.head(), head: None, git });
        }
        let range = revision.split_once("...").or(revision.split_once(".."));
        let (from, head) = match range {
            Some((from, to)) => (commit(from)?, Some(commit(to)?)),
            None => (commit(revision)?, None),
        };
        let merge_base = git.text(["merge-base", &from, head.as_deref().unwrap_or("HEAD")]);
        Ok(Self { base: Some(merge_base.unwrap_or(from)), head, git })
    }

    /// A renamed file counts at both of its paths.
    fn paths(&self) -> Result<BTreeSet<String>> {
        let mut listed = match &self.base {
            Some(base) => {
                let command = ["diff", "--name-only", "--no-renames", "--relative", "-z", base];
                self.git.paths(command.into_iter().chain(self.head.as_deref()).chain(["--"]))?
            }
            None => self.git.paths(["ls-files", "-z"])?,
        };
        if self.head.is_none() {
            listed.extend(self.git.paths(["ls-files", "-z", "--others", "--exclude-standard"])?);
        }
        Ok(listed.into_iter().collect())
    }

    fn text_at(&self, commit: &str, path: &str) -> Option<String> {
        let bytes = self.git.bytes(["cat-file", "blob", &format!("{commit}:./{path}")]).ok()?;
        decode(&bytes).or_else(|| Some(String::from_utf8_lossy(&bytes).into_owned()))
    }
}
