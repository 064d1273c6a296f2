//! A policy applied to changes that have already been made.

use std::collections::BTreeSet;

use pulse_base::{Environment, Error, Git, Result, read_text};
use serde::Serialize;

use super::{LARGEST_JUDGED_FILE, Policy, Violation};
use crate::Workspace;
use crate::workspace::Place;

#[derive(Debug, Clone, Default, Serialize)]
#[non_exhaustive]
pub struct Review {
    /// How many files the diff changes.
    pub files: usize,
    pub violations: Vec<Violation>,
}

/// Two versions of a repository.
struct Diff {
    git: Git,
    /// `None` before the first commit.
    base: Option<String>,
    /// `None` for the working tree.
    head: Option<String>,
}

impl Policy {
    /// Judges what the task's repositories have changed since they parted from `revision`:
    /// commits, uncommitted work and new files. `A..B` judges only the commits between the two.
    pub fn review(
        &self,
        env: &Environment,
        workspace: &Workspace,
        revision: &str,
    ) -> Result<Review> {
        let workspace = &workspace.about(self.roots.as_deref());
        let mut review = Review::default();
        for repository in workspace.own() {
            let diff = Diff::of(Git::new(env, &repository.root), revision)?;
            for path in diff.paths()? {
                review.files += 1;
                review.violations.extend(self.review_file(
                    &Place { repository, path },
                    &diff,
                    workspace,
                )?);
            }
        }
        Ok(review)
    }

    fn review_file(
        &self,
        place: &Place,
        diff: &Diff,
        workspace: &Workspace,
    ) -> Result<Vec<Violation>> {
        let file = place.file();
        let before = || diff.base.as_ref().and_then(|base| diff.text_at(base, &place.path));
        // Someone has to add the policy in the first place.
        if file == self.file && before().is_none() {
            return Ok(Vec::new());
        }
        let mut violations = Vec::from_iter(self.writes.violation(&file, &self.file, workspace));
        if self.dependencies.cover(&file) {
            let after = match &diff.head {
                Some(head) => diff.text_at(head, &place.path),
                None => read_text(&file, LARGEST_JUDGED_FILE)?,
            };
            let (before, after) = (before().unwrap_or_default(), after.unwrap_or_default());
            violations.extend(self.dependencies.violations(place, &before, &after, workspace));
        }
        Ok(violations)
    }
}

impl Diff {
    fn of(git: Git, revision: &str) -> Result<Self> {
        let commit = |name: &str| {
            let name = if name.is_empty() { "HEAD" } else { name };
            git.text([
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ])
            .map_err(|_| {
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
        let parting = git.text(["merge-base", &from, head.as_deref().unwrap_or("HEAD")]);
        Ok(Self { base: Some(parting.unwrap_or(from)), head, git })
    }

    /// A renamed file counts at both of its paths.
    fn paths(&self) -> Result<BTreeSet<String>> {
        let mut listed = match &self.base {
            Some(base) => {
                let command = ["diff", "--name-only", "--no-renames", "--relative", "-z", base];
                self.git.bytes(command.into_iter().chain(self.head.as_deref()).chain(["--"]))?
            }
            None => self.git.bytes(["ls-files", "-z"])?,
        };
        if self.head.is_none() {
            listed.extend(self.git.bytes(["ls-files", "-z", "--others", "--exclude-standard"])?);
        }
        Ok(String::from_utf8_lossy(&listed).split_terminator('\0').map(String::from).collect())
    }

    fn text_at(&self, commit: &str, path: &str) -> Option<String> {
        let bytes = self.git.bytes(["cat-file", "blob", &format!("{commit}:./{path}")]).ok()?;
        Some(
            pulse_base::decode(&bytes)
                .unwrap_or_else(|| String::from_utf8_lossy(&bytes).into_owned()),
        )
    }
}
