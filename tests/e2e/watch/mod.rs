//! `pulse watch`. Automatic indexing is off, so a search finds only what the watcher indexed.

mod endpoint;

use std::fs;

use harness::{Process, Repo, Run, Sandbox, column, wait_for, wait_until};
use serde_json::{Value, json};

fn function(name: &str) -> String {
    format!("export function {name}() {{}}\n")
}

fn project(sandbox: &Sandbox) -> (Repo<'_>, Repo<'_>) {
    let api = sandbox
        .repo("api", &[("src/token.js", &function("aardvark")), (".gitignore", "build/\n*.log\n")]);
    let web = sandbox.repo("web", &[("page.js", &function("badger"))]);
    sandbox.project("shop", &[&api, &web]);
    sandbox.pulse(&["config", "set", "autoIndex", "false"]).ok();
    sandbox.pulse(&["config", "set", "watchPort", "0"]).ok();
    (api, web)
}

/// Returns once it is watching, with its status.
fn start(watch: Run) -> (Process, Value) {
    let mut process = watch.arg("--json").spawn();
    let mut document = String::new();
    while !document.ends_with("\n}") {
        document = document + "\n" + &process.read_line();
    }
    (process, serde_json::from_str(&document).unwrap())
}

#[track_caller]
fn wait_for_paths(repo: &Repo, word: &str, paths: &[&str]) {
    let found = || repo.pulse(&["search", word, "--no-semantic"]).json()["results"].take();
    wait_until(&format!("{word} in {paths:?}"), || column(&found(), "path") == paths);
}

fn saves(repo: &Repo) -> Vec<String> {
    let events = repo.pulse(&["activity", "list", "--limit", "100"]).json();
    let mut paths: Vec<_> = column(&events, "path").into_iter().map(str::to_owned).collect();
    paths.sort();
    paths.dedup();
    paths
}

/// The processes that were started with this sandbox's home and still run.
#[cfg(target_os = "linux")]
fn processes(sandbox: &Sandbox) -> usize {
    let home = format!("PULSE_HOME={}\0", sandbox.pulse_home().display());
    let variables = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| fs::read(entry.ok()?.path().join("environ")).ok());
    variables.filter(|variables| String::from_utf8_lossy(variables).contains(&home)).count()
}

#[test]
fn saves_new_folders_renames_and_deletions_are_followed_in_every_repository() {
    let sandbox = Sandbox::new();
    let (api, web) = project(&sandbox);
    api.write("src/token.js", function("before"));
    let _watcher = start(api.pulse(&["watch"]));

    web.write("page.js", function("cheetah"));
    wait_for_paths(&api, "cheetah", &["page.js"]);

    api.write("lib/deep/new.js", function("dingo"));
    wait_for_paths(&api, "dingo", &["lib/deep/new.js"]);

    fs::rename(api.path("lib"), api.path("moved")).unwrap();
    wait_for_paths(&api, "dingo", &["moved/deep/new.js"]);
    api.write("moved/deep/new.js", function("eland"));
    wait_for_paths(&api, "eland", &["moved/deep/new.js"]);

    fs::remove_dir_all(api.path("moved")).unwrap();
    api.write("moved/deep/again.js", function("ferret"));
    wait_for_paths(&api, "ferret", &["moved/deep/again.js"]);
    wait_for_paths(&api, "eland", &[]);
    api.write("moved/deep/again.js", function("gazelle"));
    wait_for_paths(&api, "gazelle", &["moved/deep/again.js"]);
}

#[test]
fn a_paused_watcher_indexes_and_records_nothing_and_catches_up_on_resuming() {
    for watch in [&["watch"][..], &["watch", "--poll"]] {
        let sandbox = Sandbox::new();
        let (api, _) = project(&sandbox);
        let _watcher = start(api.pulse(watch));
        let is_paused = || api.pulse(&["watch", "--status"]).json()["paused"] == true;

        sandbox.pulse(&["pause"]).ok();
        wait_until("the watcher to pause", is_paused);
        api.write("private.js", function("cheetah"));
        assert!(api.pulse(&["watch", "--status"]).ok().stdout.contains("paused until"));
        wait_for_paths(&api, "cheetah", &[]);

        sandbox.pulse(&["resume"]).ok();
        wait_for_paths(&api, "cheetah", &["private.js"]);
        api.write("src/token.js", function("dingo"));
        wait_until("the later save", || !saves(&api).is_empty());
        assert_eq!((saves(&api), is_paused()), (vec!["src/token.js".to_owned()], false));
    }
}

#[test]
#[cfg(unix)]
fn a_save_during_a_pause_is_not_recorded_by_a_watcher_that_hears_of_it_late() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);
    let (watcher, _) = start(api.pulse(&["watch"]));
    wait_for_paths(&api, "aardvark", &["src/token.js"]);

    watcher.signal(harness::Signal::STOP);
    sandbox.pulse(&["pause"]).ok();
    api.write("private.js", function("cheetah"));
    sandbox.pulse(&["resume"]).ok();
    watcher.signal(harness::Signal::CONT);

    wait_for_paths(&api, "cheetah", &["private.js"]);
    api.write("src/token.js", function("dingo"));
    wait_until("the later save", || !saves(&api).is_empty());
    assert_eq!(saves(&api), ["src/token.js"]);
}

#[test]
fn knowledge_worktrees_and_new_repositories_are_followed() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);
    let _watcher = start(api.pulse(&["watch"]));

    let note = sandbox.write(
        "home/.pulse/projects/shop/knowledge/by-hand.md",
        "# Tokens\nThey are like a heron.\n",
    );
    wait_for_paths(&api, "heron", &[""]);
    fs::write(note, "# Tokens\nThey are like an ibis.\n").unwrap();
    wait_for_paths(&api, "ibis", &[""]);

    let worktree = api.worktree(sandbox.path("code/feature"), "feature");
    worktree.write("src/token.js", function("jackal"));
    wait_for_paths(&worktree, "jackal", &["src/token.js"]);
    wait_for_paths(&api, "jackal", &[]);

    let docs = sandbox.repo("docs", &[("guide.js", &function("koala"))]);
    api.pulse(&["repo", "add", "--name", "docs"]).arg(&docs.root).ok();
    wait_for_paths(&api, "koala", &["guide.js"]);
    docs.write("guide.js", function("lemur"));
    wait_for_paths(&api, "lemur", &["guide.js"]);
}

#[test]
fn a_repository_that_goes_away_is_followed_once_it_is_back() {
    let sandbox = Sandbox::new();
    let (api, web) = project(&sandbox);
    let (_watcher, status) = start(api.pulse(&["watch"]));

    fs::rename(&web.root, sandbox.path("away")).unwrap();
    wait_until("its folders to be dropped", || {
        api.pulse(&["watch", "--status"]).json()["folders"].as_u64() < status["folders"].as_u64()
    });
    fs::rename(sandbox.path("away"), &web.root).unwrap();

    for name in ["raven", "stoat"] {
        web.write("page.js", function(name));
        wait_for_paths(&api, name, &["page.js"]);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn ignored_trees_get_no_watch_until_they_are_no_longer_ignored() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);
    for number in 0..100 {
        api.write(&format!("build/{number}/out.js"), "");
        api.write(&format!("node_modules/{number}/index.js"), "");
    }
    api.write("build/kept.js", function("marmot"));
    let (watcher, _) = start(api.pulse(&["watch"]));

    let descriptors = fs::read_dir(format!("/proc/{}/fdinfo", watcher.child.id())).unwrap();
    let about = descriptors.filter_map(|entry| fs::read_to_string(entry.ok()?.path()).ok());
    let watches: usize = about.map(|text| text.matches("inotify wd:").count()).sum();
    assert!((3..20).contains(&watches), "{watches}");

    api.write(".gitignore", "");
    wait_for_paths(&api, "marmot", &["build/kept.js"]);
}

#[test]
fn what_the_developer_saves_is_activity_and_what_git_writes_is_not() {
    let sandbox = Sandbox::new();
    let (api, web) = project(&sandbox);
    web.git(&["switch", "-qc", "other"]);
    web.write("page.js", function("newt"));
    web.commit("Change the page");
    let _watcher = start(sandbox.pulse(&["watch"]));
    wait_for_paths(&api, "newt", &["page.js"]);

    web.git(&["switch", "-q", "main"]);
    wait_for_paths(&api, "badger", &["page.js"]);
    api.write("debug.log", "noise");
    // As an editor does it.
    fs::rename(api.write("src/.token.js.tmp", function("ocelot")), api.path("src/token.js"))
        .unwrap();

    assert_eq!(
        wait_for("a save", || Some(saves(&api)).filter(|saves| !saves.is_empty())),
        ["src/token.js"]
    );
}

#[test]
fn it_polls_when_the_systems_watches_run_out() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);

    let (watcher, status) =
        start(api.pulse(&["watch"]).env("FAILPOINTS", "watch-add=2*off->return"));
    api.write("src/deep/new.js", function("panda"));

    assert_eq!(status["mode"], "polling");
    assert!(status["warnings"][0].as_str().unwrap().contains("max_user_watches"), "{status}");
    wait_for_paths(&api, "panda", &["src/deep/new.js"]);
    wait_until("the save", || saves(&api) == ["src/deep/new.js"]);
    api.pulse(&["watch", "--stop"]).ok();
    assert_eq!(watcher.finish().status, Some(0));
}

#[test]
fn one_detached_watcher_serves_a_project_and_leaves_no_process() {
    let sandbox = Sandbox::new();
    let (api, web) = project(&sandbox);

    let first = api.pulse(&["watch", "--detach"]).json();
    assert_eq!(web.pulse(&["watch", "--detach"]).json()["pid"], first["pid"]);
    assert_eq!(web.pulse(&["watch"]).error()["code"], "busy");
    let status = web.pulse(&["watch", "--status"]).json();
    assert_eq!(
        json!([status["running"], status["mode"], status["pid"]]),
        json!([true, "events", first["pid"]])
    );

    assert_eq!(web.pulse(&["watch", "--stop"]).json()["stopped"], true);
    assert_eq!(web.pulse(&["watch", "--stop"]).json()["stopped"], false);
    assert_eq!(
        web.pulse(&["watch", "--status"]).json(),
        json!({"project": "shop", "running": false})
    );
    #[cfg(target_os = "linux")]
    wait_until("every process to end", || processes(&sandbox) == 0);
}

#[test]
fn uninstalling_pulse_stops_it() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);
    let (watcher, _) = start(api.pulse(&["watch"]));

    for flags in [&["--dry-run"][..], &[]] {
        assert_eq!(sandbox.pulse(&["uninstall"]).args(flags).json()["watchers"], json!(["shop"]));
    }

    assert_eq!(watcher.finish().status, Some(0));
}

#[cfg(unix)]
#[test]
fn it_ends_cleanly_on_a_signal_and_with_its_project_and_a_killed_one_is_no_obstacle() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);

    let (killed, _) = start(api.pulse(&["watch"]));
    killed.kill();
    assert_eq!(api.pulse(&["watch", "--status"]).json()["running"], false);

    let (interrupted, _) = start(api.pulse(&["watch"]));
    interrupted.signal(harness::Signal::INT);
    assert_eq!(interrupted.finish().status, Some(0));

    let (orphaned, _) = start(api.pulse(&["watch"]));
    sandbox.pulse(&["project", "remove", "shop"]).ok();
    assert_eq!(orphaned.finish().status, Some(0));
    #[cfg(target_os = "linux")]
    wait_until("every process to end", || processes(&sandbox) == 0);
}

#[test]
fn a_broken_manifest_is_reported_and_the_watcher_recovers() {
    let sandbox = Sandbox::new();
    let (api, _) = project(&sandbox);
    let _watcher = start(api.pulse(&["watch"]));
    let manifest = sandbox.pulse_home().join("projects/shop/project.yaml");
    let whole = fs::read(&manifest).unwrap();
    let status = sandbox.pulse_home().join("local/shop/watch.json");

    fs::write(&manifest, "repos: [").unwrap();
    api.write("src/token.js", function("quokka"));
    wait_until("a warning", || fs::read_to_string(&status).unwrap().contains("project.yaml"));
    fs::write(&manifest, whole).unwrap();

    wait_for_paths(&api, "quokka", &["src/token.js"]);
    wait_until("no warning", || api.pulse(&["watch", "--status"]).json()["warnings"] == json!([]));
}
