//! Knowledge that is committed with the code: teammates, branches, worktrees, forks and merges.

use std::fs;

use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::anchors::{REFRESH, REVOKE, anchored, path_and_state};
use super::{add, hook, id_of};

pub(super) const TOKEN: &str = "src/token.ts";
const LOGIN: &str = "export function login(user) {\n  const token = issue(user);\n  audit(user);\n  \
                     count('logins');\n  warm(cache, user);\n  return refresh(token);\n}\n";

/// The repository `auth`, with its project committed in `.pulse` and a record about `refresh`.
pub(super) fn shared(sandbox: &Sandbox) -> (Repo<'_>, Value) {
    let auth = sandbox.repo("auth", &[(TOKEN, &format!("{REFRESH}\n{REVOKE}"))]);
    auth.git(&["remote", "add", "origin", "https://host.test/acme/auth"]);
    auth.pulse(&["setup", "--directory", ".pulse"]).ok();
    let record = add(&auth, "fact", "Clocks drift", "Allow thirty seconds of skew.");
    let record = record.args(["--anchor", "src/token.ts#refresh"]).json();
    auth.commit("Share knowledge");
    (auth, record)
}

pub(super) fn clone<'a>(
    sandbox: &'a Sandbox,
    source: &Repo,
    name: &str,
    options: &[&str],
) -> Repo<'a> {
    Repo::clone_of(sandbox, &format!("file://{}", source.root.display()), name, options)
}

pub(super) fn replace_in(repo: &Repo, path: &str, old: &str, new: &str) {
    assert!(repo.read(path).contains(old), "{old}");
    repo.write(path, repo.read(path).replace(old, new));
}

fn state(repo: &Repo, record: &Value) -> Value {
    path_and_state(repo, record)[1].clone()
}

fn verify(repo: &Repo, record: &Value) {
    repo.pulse(&["knowledge", "verify", id_of(record)]).ok();
}

#[test]
fn two_teammates_and_ci_join_add_branch_verify_merge_and_check() {
    let [server, first_machine, second_machine] = [(); 3].map(|()| Sandbox::new());
    let origin = server.repo("auth", &[("login.ts", LOGIN), (TOKEN, REFRESH)]);
    origin.git(&["config", "receive.denyCurrentBranch", "updateInstead"]);
    let ci = |branch: &str, flags: &[&str], status: i32| {
        let runner = Sandbox::new();
        let checkout = clone(&runner, &origin, "workspace", &["--branch", branch]);
        let report =
            checkout.pulse(&["knowledge", "check", "--strict", "--json"]).args(flags).exits(status);
        assert!(!runner.pulse_home().exists());
        assert_eq!(checkout.git(&["status", "--porcelain"]), "");
        report.json()
    };
    let push = |repo: &Repo, message: &str| {
        repo.commit(message);
        repo.git(&["push", "--quiet", "origin", "HEAD"]);
    };

    // One shares the project, and the other joins it. Each adds a record.
    let first = clone(&first_machine, &origin, "auth", &[]);
    first.pulse(&["setup", "--directory", ".pulse"]).ok();
    let audit = add(&first, "decision", "Logins are audited", "The insurer requires it.");
    let audit = audit.args(["--anchor", "login.ts#login"]).json();
    push(&first, "Share knowledge");
    let second = clone(&second_machine, &origin, "my-checkout", &[]);
    assert_eq!(second.pulse(&["setup"]).json()["project"], "auth");
    assert_eq!(second.git(&["status", "--porcelain"]), "");
    add(&second, "fact", "Clocks drift", "Allow for skew.").args(["--anchor", TOKEN]).ok();
    push(&second, "Note the skew");
    first.git(&["pull", "--quiet", "--ff-only"]);
    assert_eq!(ci("main", &[], 0)["checked"], 2);

    // Both change the anchored function on a branch. CI fails until each has verified the record.
    for (repo, branch, old, new) in [
        (&first, "scopes", "issue(user)", "issue(user, scopes)"),
        (&second, "renew", "refresh(", "renew("),
    ] {
        repo.git(&["switch", "--quiet", "--create", branch]);
        replace_in(repo, "login.ts", old, new);
        push(repo, &format!("Change login for {branch}"));
        let report = ci(branch, &["--diff", "origin/main"], 1);
        assert_eq!(column(&report["outdated"], "id"), [id_of(&audit)]);
        assert_eq!(report["outsideDiff"], 1);
        verify(repo, &audit);
        push(repo, "Verify the record");
        ci(branch, &["--diff", "origin/main"], 0);
        ci("main", &[], 0);
    }

    // The branches merge without a conflict, into code that nobody has compared with the record.
    origin.git(&["merge", "--quiet", "--no-ff", "--no-edit", "scopes"]);
    ci("main", &[], 0);
    second.git(&["pull", "--quiet", "--no-rebase", "--no-edit", "origin", "main"]);
    let review = second.pulse(&["knowledge", "review"]).json();
    assert_eq!(column(&review, "id"), [id_of(&audit)]);
    assert_eq!(review[0]["changes"][0]["commits"].as_array().unwrap().len(), 1);
    verify(&second, &audit);
    push(&second, "Verify the merge");
    origin.git(&["merge", "--quiet", "--no-ff", "--no-edit", "renew"]);

    assert_eq!(ci("main", &[], 0)["checked"], 2);
    first.git(&["pull", "--quiet", "--ff-only", "origin", "main"]);
    assert_eq!([state(&first, &audit), state(&second, &audit)], ["fresh", "fresh"]);
    assert_eq!(
        origin.git(&["log", "--format=%s", "--", ".pulse/knowledge/logins-*"]),
        "Share knowledge"
    );
}

#[test]
fn branches_that_verify_an_anchor_written_by_hand_or_the_same_code_merge() {
    let sandbox = Sandbox::new();
    let (auth, record) = shared(&sandbox);
    auth.write(
        ".pulse/knowledge/note.md",
        "---\nid: note\nanchors: [\"auth:src/token.ts\"]\n---\nSee it.\n",
    );
    auth.commit("Write a note");
    let note = json!({"id": "note"});
    for branch in ["one", "other"] {
        auth.git(&["switch", "--quiet", "--create", branch, "main"]);
        replace_in(&auth, TOKEN, "3600", "60");
        if branch == "other" {
            replace_in(&auth, TOKEN, "blocklist", "denylist");
        }
        verify(&auth, &record);
        verify(&auth, &note);
        auth.commit(branch);
    }

    auth.git(&["merge", "--quiet", "--no-edit", "one"]);

    assert_eq!([state(&auth, &record), state(&auth, &note)], ["fresh", "fresh"]);
}

#[test]
fn a_record_kept_outside_the_repository_is_fresh_wherever_its_text_was_verified() {
    let sandbox = Sandbox::new();
    let (main, record) = anchored(&sandbox);
    let branch = main.worktree(sandbox.path("feature"), "feature");
    let states = || [state(&main, &record), state(&branch, &record)];
    let edit =
        |repo: &Repo, body| repo.pulse(&["knowledge", "edit", id_of(&record), "--body", body]).ok();

    edit(&main, "Allow 30 seconds of skew.");
    replace_in(&branch, TOKEN, "3600", "60");
    verify(&branch, &record);
    assert_eq!(states(), ["fresh", "fresh"]);

    // A text that is written for the branch has not been compared with main.
    edit(&branch, "Tokens last a minute, so allow no skew.");
    assert_eq!(states(), ["changed", "fresh"]);

    main.pulse(&["knowledge", "remove", id_of(&record)]).ok();
    assert_eq!(
        fs::read_dir(sandbox.pulse_home().join("projects/shop/knowledge")).unwrap().count(),
        0
    );
}

#[test]
fn stored_verifications_still_count_and_a_hook_needs_no_git_for_them() {
    let sandbox = Sandbox::new();
    let auth = sandbox.repo("auth", &[(TOKEN, REFRESH)]);
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/verified-1");
    auth.pulse(&["setup", "--directory", fixture]).ok();
    auth.pulse(&["config", "set", "autoIndex", "false"]).ok();
    let record = &auth.pulse(&["knowledge", "list"]).json()[0];

    for (seconds, expected) in [("60", "fresh"), ("5", "changed"), ("3600", "fresh")] {
        auth.write(TOKEN, REFRESH.replace("3600", seconds));
        let prompt = json!({"hook_event_name": "UserPromptSubmit", "session_id": seconds, "prompt": "why do clocks drift and skew"});
        let packet = hook(&auth, "claude", prompt);
        assert!(packet.contains("Clocks drift"), "{packet}");
        assert_eq!(packet.contains("may be out of date"), expected == "changed", "{packet}");
        assert_eq!(state(&auth, record), expected);
    }
}

#[test]
fn a_worktree_reads_and_writes_its_own_copy() {
    let sandbox = Sandbox::new();
    let (main, record) = shared(&sandbox);
    let worktree = main.worktree(sandbox.path("feature"), "feature");
    let found = |repo: &Repo| {
        column(&repo.pulse(&["search", "wombat"]).json()["results"], "title").join(", ")
    };

    add(&worktree, "fact", "Wombats dig", "A wombat digs burrows.").ok();
    replace_in(&worktree, TOKEN, "3600", "60");
    verify(&worktree, &record);
    worktree.pulse(&["repo", "edit", "auth", "--purpose", "Signs tokens"]).ok();
    worktree.pulse(&["setup"]).ok();

    assert_eq!(main.git(&["status", "--porcelain"]), "");
    assert_eq!(worktree.git(&["status", "--porcelain", ".pulse"]).lines().count(), 3);
    assert_eq!([state(&main, &record), state(&worktree, &record)], ["fresh", "fresh"]);
    assert_eq!(
        [found(&worktree), found(&main), found(&worktree)],
        ["Wombats dig", "", "Wombats dig"]
    );

    let has_clocks =
        |repo: &Repo| repo.pulse(&["search", "clocks"]).ok().stdout.contains("Clocks drift");
    assert!(has_clocks(&worktree));
    worktree.pulse(&["knowledge", "remove", id_of(&record)]).ok();
    assert_eq!([has_clocks(&worktree), has_clocks(&main)], [false, true]);

    // A branch from before the project was shared has no copy, and uses the main checkout's.
    let old = main.worktree(sandbox.path("old"), "old");
    old.git(&["reset", "--quiet", "--hard", "HEAD^"]);
    assert_eq!(old.pulse(&["knowledge", "list"]).json()[0]["file"], record["file"]);
}

#[test]
fn a_worktree_of_a_repository_that_holds_only_the_project_has_its_own_copy_too() {
    let sandbox = Sandbox::new();
    let (api, team) =
        (sandbox.repo("api", &[("a", "")]), sandbox.repo("team", &[("README.md", "")]));
    api.pulse(&["setup", "--directory", "../team"]).ok();
    team.commit("Share");
    let worktree = team.worktree(sandbox.path("feature"), "feature");

    add(&worktree, "fact", "T", "B").ok();

    assert_eq!(worktree.git(&["status", "--porcelain"]), "?? knowledge/");
    assert_eq!(team.git(&["status", "--porcelain"]), "");
}

#[test]
fn setup_in_a_fork_binds_the_same_repository() {
    let upstream = Sandbox::new();
    let (auth, record) = shared(&upstream);

    // By its first commit; and, in a shallow clone, by its name or by the anchored files.
    for (remote, options) in [
        ("git@host.test:me/renamed", &[][..]),
        ("https://host.test/me/auth.git", &["--depth=1"]),
        ("https://mirror.test/x", &["--depth=1"]),
    ] {
        let machine = Sandbox::new();
        let fork = clone(&machine, &auth, "fork", options);
        fork.git(&["remote", "set-url", "origin", remote]);

        fork.pulse(&["setup", "--directory", ".pulse", "."]).ok();

        assert_eq!(fork.pulse(&["repo", "list"]).json()[0]["path"], json!(fork.root), "{remote}");
        assert_eq!(fork.git(&["status", "--porcelain"]), "");
        assert_eq!(state(&fork, &record), "fresh");
    }
}

#[test]
fn neither_a_namesake_nor_a_fork_is_bound_in_place_of_the_real_clone() {
    let (upstream, machine) = (Sandbox::new(), Sandbox::new());
    let (auth, _) = shared(&upstream);
    let namesake = machine.repo("auth", &[("other.py", "pass")]);
    namesake.git(&["remote", "add", "origin", "https://host.test/strangers/auth"]);
    let bound = || {
        machine.pulse(&["setup", "--directory"]).arg(auth.path(".pulse")).ok();
        machine.pulse(&["repo", "list", "--project", "auth"]).json()[0]["path"].take()
    };
    assert_eq!(bound(), Value::Null);

    clone(&machine, &auth, "a-fork", &[]);
    let real = clone(&machine, &auth, "real", &[]);
    real.git(&["remote", "set-url", "origin", "git@host.test:acme/auth.git"]);
    assert_eq!(bound(), json!(real.root));
}

#[test]
fn plain_setup_joins_a_committed_project_unless_the_clone_already_has_one() {
    let manifest = "id: shop\nrepos:\n  - name: api\n";
    for (path, project) in [
        (".pulse/project.yaml", "shop"),
        ("context/project.yaml", "shop"),
        ("docs/pulse/project.yaml", "shop"),
        ("examples/shop/project.yaml", "api"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.repo("api", &[(path, manifest), ("project.yaml", "- another tool's")]);
        assert_eq!(sandbox.pulse(&["setup"]).json()["project"], project, "{path}");
    }

    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("a", "")]);
    api.pulse(&["setup"]).ok();
    api.write(".pulse/project.yaml", manifest);
    let report = api.pulse(&["setup"]).json();
    assert_eq!(report["project"], "api");
    assert!(
        report["warnings"][0].as_str().unwrap().contains("`pulse project remove api`"),
        "{report}"
    );
}

#[test]
fn a_record_with_a_merge_conflict_is_named_by_status_and_the_map() {
    let sandbox = Sandbox::new();
    let (auth, record) = shared(&sandbox);
    let file = record["file"].as_str().unwrap();
    let name = file.rsplit(['/', '\\']).next().unwrap();
    for branch in ["one", "other"] {
        auth.git(&["switch", "--quiet", "--create", branch, "main"]);
        auth.pulse(&["knowledge", "edit", id_of(&record), "--body", branch]).ok();
        auth.commit(branch);
    }
    let whole = fs::read(file).unwrap();
    let is_named = |session: &str| {
        let map = hook(
            &auth,
            "claude",
            json!({"hook_event_name": "SessionStart", "session_id": session}),
        );
        let status = auth.pulse(&["status"]).ok().stderr;
        [map, status]
            .map(|text| text.lines().any(|it| it.contains(name) && it.contains("merge conflict")))
    };

    auth.program("git").args(["merge", "one"]).fails();
    assert_eq!([is_named("first"), is_named("second")], [[true; 2]; 2]);

    fs::write(file, whole).unwrap();
    assert_eq!(is_named("third"), [false; 2]);
}
