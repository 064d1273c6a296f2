//! `pulse index`: what goes in, what stays out, and what survives.

mod faults;
mod files;
mod left_out;
#[cfg(target_os = "linux")]
mod memory;
mod states;
mod updates;
mod worktrees;

use harness::{Repo, Sandbox};
use serde_json::Value;

/// Makes `repo` the one repository of a project that is indexed only when a test says so.
fn register(sandbox: &Sandbox, repo: &Repo) {
    sandbox.pulse(&["config", "set", "autoIndex", "false"]).ok();
    sandbox.pulse(&["project", "create", "shop"]).ok();
    repo.pulse(&["repo", "add", ".", "--project", "shop", "--name", "app"]).ok();
}

/// The whole report of `pulse index`.
fn index(repo: &Repo) -> Value {
    repo.pulse(&["index"]).json()
}

/// How many files of the first repository were added, changed and removed.
fn changes(report: &Value) -> [u64; 3] {
    ["added", "changed", "removed"].map(|change| report["repos"][0][change].as_u64().unwrap())
}

fn hits(repo: &Repo, query: &str) -> Vec<Value> {
    let found = repo.pulse(&["context", "search", query, "--files", "--limit", "100"]).json();
    found["results"].as_array().unwrap().clone()
}

/// The paths that match, sorted.
fn paths(repo: &Repo, query: &str) -> Vec<String> {
    let hits = hits(repo, query);
    let mut paths: Vec<_> =
        hits.iter().filter_map(|hit| hit["path"].as_str()).map(Into::into).collect();
    paths.sort();
    paths
}

fn explain(repo: &Repo, path: &str) -> Value {
    repo.pulse(&["index", "--explain", path]).json()
}
