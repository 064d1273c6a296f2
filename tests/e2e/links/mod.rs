//! Symbols, discovered relationships and impact.
//!
//! Each file in `systems/` is a small project: `=== REPO:PATH` starts a file, and a comment on a
//! line says what Pulse should find there.

mod broken_uses;
mod cache;
mod changes;
mod components;
mod discovery;
mod frameworks;
mod impact;
mod symbols;

use std::collections::{BTreeMap, BTreeSet};

use harness::{Repo, Sandbox};
use serde_json::Value;

type Files<'a> = BTreeMap<&'a str, Vec<(&'a str, &'a str)>>;

fn files_of(system: &str) -> Files<'_> {
    let mut repos = Files::new();
    for file in system.split("=== ").skip(1) {
        let (name, text) = file.split_once('\n').unwrap();
        let (repo, path) = name.trim().split_once(':').unwrap();
        repos.entry(repo).or_default().push((path, text));
    }
    repos
}

/// Registers and indexes the repositories of `system` as one project.
fn set_up<'s>(sandbox: &'s Sandbox, system: &str) -> BTreeMap<String, Repo<'s>> {
    let repos: BTreeMap<_, _> = files_of(system)
        .iter()
        .map(|(name, files)| (name.to_string(), sandbox.repo(name, files)))
        .collect();
    sandbox.project("shop", &repos.values().collect::<Vec<_>>());
    repos
}

/// `REPO:PATH:LINE` for each line with `mark`, and what follows the mark.
fn marked<'a>(system: &'a str, mark: &str) -> Vec<(String, &'a str)> {
    let mut marked = Vec::new();
    for (repo, files) in files_of(system) {
        for (path, text) in files {
            let lines = (1..)
                .zip(text.lines())
                .filter_map(|(number, line)| Some((number, line.split_once(mark)?.1)));
            marked.extend(
                lines.map(|(number, rest)| (format!("{repo}:{path}:{number}"), rest.trim())),
            );
        }
    }
    marked
}

fn address(place: &Value) -> String {
    format!(
        "{}:{}:{}",
        place["repo"].as_str().unwrap(),
        place["path"].as_str().unwrap(),
        place["line"]
    )
}

fn rows(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

/// Compares two sets, and names only what differs.
#[track_caller]
fn assert_same(
    found: impl IntoIterator<Item = String>,
    expected: impl IntoIterator<Item = String>,
) {
    let (found, expected): (BTreeSet<_>, BTreeSet<_>) =
        (found.into_iter().collect(), expected.into_iter().collect());
    let (missing, wrong): (Vec<_>, Vec<_>) =
        (expected.difference(&found).collect(), found.difference(&expected).collect());
    assert!(
        !expected.is_empty() && missing.is_empty() && wrong.is_empty(),
        "missing: {missing:#?}\nwrong: {wrong:#?}"
    );
}
