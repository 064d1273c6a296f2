//! Explicit search: which files it covers, its filters and modes, `context get`, and `why`.

mod copies;
mod coverage;
mod get;
mod history;
mod layouts;
mod modes;

use harness::{Repo, Sandbox, column};
use serde_json::Value;

/// An indexed project with one repository, `app`.
fn project<'a>(sandbox: &'a Sandbox, files: &[(&str, &str)]) -> Repo<'a> {
    let repo = sandbox.repo("app", files);
    sandbox.project("shop", &[&repo]);
    repo
}

fn search(repo: &Repo, arguments: &[&str]) -> Value {
    repo.pulse(&["search", "--no-semantic"]).args(arguments).json()
}

/// The best first.
fn paths(repo: &Repo, arguments: &[&str]) -> Vec<String> {
    let found = search(repo, &[arguments, &["--files"]].concat());
    column(&found["results"], "path").into_iter().map(Into::into).collect()
}

/// Python functions that share no word with any query here.
fn filler(count: usize) -> String {
    (0..count)
        .map(|n| {
            format!(
                "def step_{n}(value):\n    # {}\n    return value + {n}\n\n\n",
                "Moves along. ".repeat(20)
            )
        })
        .collect()
}
