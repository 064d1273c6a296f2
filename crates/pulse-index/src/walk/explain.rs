//! Explains why a file is indexed or skipped, using the same walk as an update.

use std::fs;
use std::path::Path;

use pulse_base::{AtPath, Environment, Error, Git, Result};
use pulse_store::RepoPath;
use schemars::JsonSchema;
use serde::Serialize;

use super::patterns::steps;
use super::rules::Rules;
use super::{LeftOut, Skip, Walker, folders};
use crate::entry::Entry;
use crate::{Kind, Sources};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Explanation {
    pub path: RepoPath,
    /// Whether an update would index the file as it is now.
    pub included: bool,
    pub kind: Option<Kind>,
    pub chunks: usize,
    pub reason: Option<Skip>,
    /// The pattern that left it out.
    pub rule: Option<String>,
    /// How to have it included.
    pub hint: Option<String>,
}

pub fn explain(
    env: &Environment,
    sources: &Sources,
    root: &Path,
    path: &RepoPath,
) -> Result<Explanation> {
    let file = path.under(root);
    fs::symlink_metadata(&file).at("read", &file)?;
    let walker = Walker::new(env, sources, &mut Vec::new());
    let listing = walker.list(root);
    let left_out = |LeftOut { path: at, reason }: &LeftOut| Explanation {
        path: path.clone(),
        included: false,
        kind: None,
        chunks: 0,
        reason: Some(*reason),
        rule: rule(&walker, root, path.as_str(), *reason),
        hint: reason.hint(responsible_path(at, *reason)),
    };

    if listing.files.iter().any(|listed| listed.path == path.as_str()) {
        let entry = fs::read(&file).map_err(|_| Skip::Unreadable);
        return Ok(match entry.and_then(|bytes| Entry::of_file(path.as_str(), &bytes)) {
            Ok(entry) => {
                let (path, kind, chunks) =
                    (path.clone(), Some(entry.kind), entry.record.chunks.len());
                Explanation {
                    path,
                    included: true,
                    kind,
                    chunks,
                    reason: None,
                    rule: None,
                    hint: None,
                }
            }
            Err(reason) => left_out(&LeftOut::new(path.as_str(), reason)),
        });
    }
    let covers = |left_out: &&LeftOut| Path::new(path.as_str()).starts_with(&left_out.path);
    listing.left_out.iter().find(covers).map(left_out).ok_or_else(|| {
        Error::invalid("explain", format!("{path} is not a file of the checkout"))
            .hint("name one file, outside .git, in the letter case that it has on disk")
    })
}

/// The folder that made `path` a dependency or generated, or else `path`.
fn responsible_path(path: &str, reason: Skip) -> &str {
    let is_responsible = |step: &&str| *step != path && folders::kind_of(step).is_some();
    let by_folder = matches!(reason, Skip::Dependency | Skip::Generated);
    steps(path).find(is_responsible).filter(|_| by_folder).unwrap_or(path)
}

fn rule(walker: &Walker, root: &Path, path: &str, reason: Skip) -> Option<String> {
    match reason {
        Skip::Gitignore => {
            let answer =
                Git::new(walker.env, root).text(["check-ignore", "-v", "--", path]).ok()?;
            Some(answer.split('\t').next()?.to_owned())
        }
        Skip::Excluded | Skip::Pulseignore => {
            let rules = Rules::new(walker, root, &mut Vec::new());
            let found = steps(path).find_map(|step| rules.excluding_pattern(step, step != path));
            found.map(|(_, pattern)| pattern.to_owned())
        }
        _ => None,
    }
}
