//! Files that nearly always change with the changed ones, and have not.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use pulse_store::{RepoName, RepoPath};
use schemars::JsonSchema;
use serde::Serialize;

use super::diff::{Base, Diff};
use crate::cache::{Cache, Table};
use crate::links::hash;

const MAX_COMMITS: usize = 1000;
/// A larger commit is a sweep, which says nothing about any pair of its files.
const MAX_FILES_PER_COMMIT: usize = 30;
const MIN_COMMITS_TOGETHER: usize = 3;
const MIN_SHARE: f64 = 0.6;
const MAX_COMPANIONS: usize = 5;

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Companion {
    pub repo: RepoName,
    pub path: RepoPath,
    /// The changed file that it usually goes with.
    pub changes_with: RepoPath,
    /// How many recent commits changed that file.
    pub commits: usize,
    /// How many of those changed this one too.
    pub together: usize,
}

pub(super) fn find(diff: &Diff) -> Vec<Companion> {
    let bases = diff.bases.iter().filter(|base| !base.changed.is_empty());
    let mut companions: Vec<_> = bases.flat_map(|base| in_repository(diff, base)).collect();
    companions.sort_by(|a, b| b.strength().total_cmp(&a.strength()));
    let mut seen = BTreeSet::new();
    companions.retain(|it| seen.insert((it.repo.clone(), it.path.clone())));
    companions.truncate(MAX_COMPANIONS);
    companions
}

fn in_repository(diff: &Diff, base: &Base) -> Vec<Companion> {
    let history = history(&diff.now.cache, base);
    let mut counts: BTreeMap<&str, BTreeMap<&str, usize>> = BTreeMap::new();
    for commit in history.split("\0\0") {
        let paths: Vec<_> = commit.trim_start_matches(['\0', '\n']).split('\0').collect();
        let changed = paths.iter().filter(|path| base.changed.contains(**path));
        for changed in changed.filter(|_| paths.len() <= MAX_FILES_PER_COMMIT) {
            let counts = counts.entry(changed).or_default();
            paths.iter().for_each(|path| *counts.entry(path).or_default() += 1);
        }
    }
    let mut companions = Vec::new();
    for (changed, counts) in &counts {
        let commits = counts[changed];
        let usual = counts.iter().filter(|&(path, &together)| {
            together >= MIN_COMMITS_TOGETHER
                && together as f64 >= MIN_SHARE * commits as f64
                && !base.changed.contains(*path)
                && base.root.join(path).is_file()
        });
        companions.extend(usual.filter_map(|(path, &together)| {
            let (path, changes_with) = (path.parse().ok()?, changed.parse().ok()?);
            Some(Companion { repo: base.repo.clone(), path, changes_with, commits, together })
        }));
    }
    companions
}

/// The paths that each recent commit changed. A NUL ends a path, and two end a commit.
fn history(cache: &Cache, base: &Base) -> String {
    let key = hash(base.root);
    let cached: Option<(String, String)> = cache.get(Table::Histories, key);
    if let Some((_, history)) = cached.filter(|(commit, _)| *commit == base.commit) {
        return history;
    }
    let log = "log -z --format=%x00 --name-only --no-merges --no-renames --no-show-signature -n";
    let count = MAX_COMMITS.to_string();
    let history =
        base.git.text(log.split(' ').chain([&count, &base.commit, "--"])).unwrap_or_default();
    cache.put(Table::Histories, key, &(&base.commit, &history));
    history
}

impl Companion {
    /// The share of commits, discounted where there are few.
    fn strength(&self) -> f64 {
        self.together as f64 / (self.commits + 2) as f64
    }
}

impl fmt::Display for Companion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "changed in {} of {} commits to {}",
            self.together, self.commits, self.changes_with
        )
    }
}
