//! File claims.

use harness::{Repo, Run, Sandbox, column, symlink};
use serde_json::Value;

use super::{answer, claiming, edit, hook, web};

fn claim(repo: &Repo, holder: &str, paths: &[&str]) -> Run {
    repo.pulse(&["claim", "add", "--session", holder]).args(paths)
}

fn holders(list: Run) -> String {
    column(&list.json(), "holder").join(" ")
}

#[test]
fn of_32_racing_processes_exactly_one_wins() {
    let sandbox = Sandbox::new();
    let repo = web(&sandbox);
    let racers: Vec<_> = (0..32)
        .map(|racer| claim(&repo, &format!("racer-{racer}"), &["src/cart.ts", "--json"]).spawn())
        .collect();
    let results: Vec<_> = racers.into_iter().map(|racer| racer.finish().json()).collect();

    let (winners, losers): (Vec<_>, Vec<_>) = results.iter().partition(|result| result.is_array());
    assert_eq!(winners.len(), 1);
    let winner = holders(repo.pulse(&["claim", "list"]));
    assert_eq!(winners[0][0]["holder"], winner);
    for loser in losers {
        assert!(
            loser["error"]["message"]
                .as_str()
                .unwrap()
                .starts_with(&format!("src/cart.ts is held by {winner},")),
            "{loser}"
        );
    }
}

#[test]
fn claims_that_could_name_one_file_exclude_each_other() {
    let sandbox = Sandbox::new();
    let repo = web(&sandbox);
    symlink("src", repo.path("source")).unwrap();
    assert_eq!(claim(&repo, "a", &["src"]).json()[0]["pattern"], "src/**");
    for path in ["src/new.ts", "**/*.ts", "deploy/../src/cart.ts", "source/cart.ts"] {
        assert_eq!(claim(&repo, "b", &["package.json", path]).error()["code"], "busy", "{path}");
    }
    assert_eq!(holders(repo.pulse(&["claim", "list"])), "a");

    claim(&repo, "a", &["src/cart.ts"]).ok();
    claim(&repo, "b", &["deploy/*.yaml"]).ok();
    claim(&repo.worktree(sandbox.path("other"), "other"), "c", &["src/cart.ts"]).ok();
    assert_eq!(holders(repo.pulse(&["claim", "release", "--session", "b", "src/cart.ts"])), "");
    assert_eq!(holders(repo.pulse(&["claim", "release", "--session", "a"])), "a a");
    assert_eq!(holders(repo.pulse(&["claim", "release", "deploy/prod.yaml"])), "b");
    assert_eq!(repo.pulse(&["claim", "add", "src"]).error()["code"], "invalid_input");
}

#[test]
fn a_killed_holder_blocks_nobody() {
    let sandbox = Sandbox::new();
    let repo = claiming(&sandbox, "block");
    // Any process that keeps running can stand in for the agent.
    let agent = repo.pulse(&["mcp"]).spawn();
    assert_eq!(
        answer(edit(&repo, "a").env("CLAUDE_PID", agent.child.id().to_string())),
        Value::Null
    );
    assert_eq!(answer(edit(&repo, "b"))["permissionDecision"], "deny");
    drop(agent);
    assert_eq!(answer(edit(&repo, "b")), Value::Null);
}

#[test]
fn a_session_holds_what_it_edits_until_it_ends_or_goes_quiet() {
    let sandbox = Sandbox::new();
    let repo = claiming(&sandbox, "block");
    let at = |minute: u32, hook: Run| {
        answer(hook.env("PULSE_NOW", format!("2026-03-01T10:{minute:02}:00Z")))
    };

    assert_eq!(at(0, edit(&repo, "a")), Value::Null);
    assert_eq!(at(8, hook(&repo, "a", "PreToolUse", "Bash")), Value::Null);
    assert_eq!(
        at(15, edit(&repo, "b"))["permissionDecisionReason"],
        "Denied by a Pulse file claim: src/cart.ts is held by a, until it ends or stays quiet for 3 more min. \
         Work on other files, use another worktree, or ask the user to run `pulse claim release`."
    );
    assert_eq!(at(18, edit(&repo, "b")), Value::Null);
    at(19, hook(&repo, "b", "SessionEnd", ""));
    assert_eq!(at(19, edit(&repo, "a")), Value::Null);
}

#[test]
fn warn_only_tells_and_off_claims_nothing() {
    let sandbox = Sandbox::new();
    let repo = claiming(&sandbox, "off");
    edit(&repo, "a").ok();
    assert_eq!(holders(repo.pulse(&["claim", "list"])), "");

    repo.pulse(&["settings", "set", "claims", "warn"]).ok();
    edit(&repo, "a").ok();
    let told = answer(edit(&repo, "b"));
    assert_eq!(told["permissionDecision"], Value::Null);
    assert!(
        told["additionalContext"].as_str().unwrap().contains("src/cart.ts is held by a,"),
        "{told}"
    );
    assert_eq!(holders(repo.pulse(&["claim", "list"])), "a");
}
