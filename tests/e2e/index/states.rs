//! Repositories in the states that they are really found in.

use std::fs;

use harness::Sandbox;

use super::{changes, index, paths, register};

#[test]
fn no_commits_a_detached_head_and_a_conflict_in_mid_rebase() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[]);
    repo.write("a.py", "alpha = 1\n");
    register(&sandbox, &repo);
    assert_eq!(changes(&index(&repo)), [1, 0, 0]);

    repo.commit("First");
    repo.git(&["checkout", "-b", "other"]);
    repo.write("a.py", "beta = 1\n");
    repo.commit("Beta");
    repo.git(&["checkout", "--detach", "HEAD~"]);
    repo.write("a.py", "gamma = 1\n");
    repo.commit("Gamma");
    index(&repo);
    assert_eq!(paths(&repo, "gamma"), ["a.py"]);

    sandbox.program("git").cwd(&repo.root).args(["rebase", "other"]).fails();
    assert_eq!(index(&repo)["repos"][0]["files"], 1);
    assert_eq!(paths(&repo, "beta"), ["a.py"]);
}

#[test]
fn a_shallow_clone_works_and_goes_on_working_when_another_repository_moves() {
    let sandbox = Sandbox::new();
    let origin = sandbox.repo("origin", &[("a.py", "alpha = 1\n")]);
    origin.write("b.py", "beta = 1\n");
    origin.commit("Second");
    let address = format!("file://{}", origin.root.display());
    sandbox.program("git").args(["clone", "--depth=1", &address, "shallow"]).ok();
    register(&sandbox, &origin);
    sandbox.pulse(&["repo", "add", "shallow", "--project", "shop", "--name", "shallow"]).ok();
    index(&origin);

    fs::rename(&origin.root, sandbox.path("code/moved")).unwrap();
    let report = sandbox.pulse(&["index", "--project", "shop"]).json();
    let warning = report["warnings"][0].as_str().unwrap();
    assert!(warning.contains("pulse repo edit app --path"), "{warning}");
    let found = sandbox.pulse(&["context", "search", "beta", "--project", "shop"]).json();
    let repos: Vec<_> =
        found["results"].as_array().unwrap().iter().map(|hit| &hit["repo"]).collect();
    assert_eq!(repos, ["shallow"]);
}

#[test]
fn a_repository_that_git_cannot_read_is_still_indexed() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("a.py", "beacon = 1\n"), (".gitignore", "b.py\n")]);
    repo.write("b.py", "beacon = 2\n");
    register(&sandbox, &repo);
    repo.write(".git/index", "torn");
    let warning = index(&repo)["warnings"][0].as_str().unwrap().to_owned();
    assert!(warning.starts_with("app: git failed"), "{warning}");
    assert_eq!(paths(&repo, "beacon"), ["a.py"]);
}
