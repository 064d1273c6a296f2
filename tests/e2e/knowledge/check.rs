//! `knowledge check` as a verdict: what it could not check, `--strict`, `--diff` and fresh clones.

use harness::{Repo, Sandbox, column};
use serde_json::json;

use super::team::{TOKEN, clone, replace_in, shared};
use super::{add, id_of};

fn verdict(repo: &Repo, flags: &[&str], status: i32) -> String {
    let output = repo.pulse(&["knowledge", "check"]).args(flags).exits(status).stdout;
    output.lines().rfind(|line| line.starts_with(['✓', '✗'])).unwrap().to_owned()
}

#[test]
fn a_check_of_nothing_fails() {
    let (upstream, machine) = (Sandbox::new(), Sandbox::new());
    let (auth, record) = shared(&upstream);
    let fork = clone(&machine, &auth, "fork", &[]);
    fork.pulse(&["project", "create", "auth", "--directory", ".pulse"]).ok();
    replace_in(&fork, TOKEN, "3600", "60");

    for flags in [&[][..], &["--diff", "HEAD"]] {
        let check = fork.pulse(&["knowledge", "check", "--project", "auth"]).args(flags);
        assert_eq!(
            check.fails().stdout.replace(id_of(&record), "[id]"),
            "[id]  Clocks drift\n  \
             auth:src/token.ts#refresh unknown: repository auth is not on this machine\n\n\
             ✗ Nothing could be checked, of 1 anchored record\n\
             Clone it beside the others, or bind a clone with pulse repo edit auth --path DIR\n"
        );
    }
}

#[test]
fn what_cannot_be_checked_is_counted_and_fails_a_strict_check() {
    let sandbox = Sandbox::new();
    let (auth, _) = shared(&sandbox);
    auth.write(".pulse/knowledge/note.md", "---\nanchors: [\"auth:src/token.ts\"]\n---\nSee it.\n");

    let summary =
        "Checked 1 anchored record; none is out of date; 1 more could not be fully checked";
    assert_eq!(verdict(&auth, &[], 0), format!("✓ {summary}"));
    assert_eq!(verdict(&auth, &["--strict"], 1), format!("✗ {summary}"));
}

#[test]
fn a_diff_answers_only_for_the_code_and_records_that_the_branch_changed() {
    let sandbox = Sandbox::new();
    let (auth, record) = shared(&sandbox);
    add(&auth, "fact", "Revoked", "For ever.").args(["--anchor", "src/token.ts#revoke"]).ok();
    replace_in(&auth, TOKEN, "3600", "60");
    auth.write(".pulse/knowledge/broken.md", "---\nnever closed");
    auth.commit("Leave main failing");
    auth.git(&["switch", "--quiet", "--create", "feature"]);
    let failures = |status| {
        let check = auth.pulse(&["knowledge", "check", "--diff", "main", "--json"]);
        let report = check.exits(status).json();
        json!([column(&report["outdated"], "title"), report["problems"].as_array().unwrap().len()])
    };

    auth.git(&["mv", TOKEN, "src/jwt.ts"]);
    auth.commit("Rename");
    assert_eq!(failures(0), json!([[], 0]));
    replace_in(&auth, "src/jwt.ts", "blocklist", "denylist");
    assert_eq!(failures(1), json!([["Revoked"], 0]));
    auth.pulse(&["knowledge", "edit", id_of(&record), "--tags", "time"]).ok();
    auth.write(".pulse/knowledge/new.md", "---\ntype: opinion\n---\nA.");
    assert_eq!(failures(1), json!([["Clocks drift", "Revoked"], 1]));

    for revision in ["--diff=origin/none", "--diff=--output=x"] {
        assert_eq!(
            auth.pulse(&["knowledge", "check", revision]).error()["details"],
            json!(["diff"])
        );
    }
}

#[test]
fn a_shallow_clone_of_a_fork_is_checked_without_setup() {
    let (upstream, runner) = (Sandbox::new(), Sandbox::new());
    let (auth, _) = shared(&upstream);
    let checkout = clone(&runner, &auth, "workspace", &["--depth=1"]);

    assert_eq!(verdict(&checkout, &[], 0), "✓ Checked 1 anchored record; none is out of date");
    replace_in(&checkout, TOKEN, "3600", "60");
    assert_eq!(verdict(&checkout, &[], 1), "✗ Checked 1 anchored record; 1 out of date");
    assert!(!runner.pulse_home().exists());
}

#[test]
fn several_clones_are_checked_against_a_directory_without_setup() {
    let (team, runner) = (Sandbox::new(), Sandbox::new());
    let repos =
        ["api", "web"].map(|name| team.repo(name, &[("main.py", &format!("{name} = 1\n"))]));
    team.pulse(&["setup", "--directory", "context"]).ok();
    for repo in &repos {
        add(repo, "fact", "Entry", "It starts here.").args(["--anchor", "main.py"]).ok();
    }
    let check = || {
        runner
            .pulse(&["knowledge", "check", "--strict", "--json", "--directory"])
            .arg(team.path("code/context"))
    };

    clone(&runner, &repos[0], "one", &[]);
    assert_eq!(column(&check().fails().json()["unknown"], "repo"), ["web"]);
    clone(&runner, &repos[1], "two", &[]);
    assert_eq!(check().ok().json()["checked"], 2);

    let error = runner.pulse(&["knowledge", "check", "--directory", "one"]).error();
    assert_eq!(error["details"], json!(["directory"]));
}
