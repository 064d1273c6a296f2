//! Whatever happens to a writer or to the files, searches answer and the next run recovers.

use std::fs;
use std::path::PathBuf;

use harness::{Repo, Sandbox, wait_until};
use serde_json::json;

use super::{index, paths, register};

/// The fail points of an update, in order.
const STEPS: [&str; 6] = [
    "index::file",
    "index::segments",
    "index::catalog",
    "index::commit",
    "index::current",
    "index::merge",
];

/// Makes both files hold `word`, so that a mix of two generations would show.
fn write_both(repo: &Repo, word: &str) {
    repo.write("a.py", format!("{word} = 1\n"));
    repo.write("b.py", format!("{word} = 2\n"));
}

fn shows(repo: &Repo, word: &str) -> bool {
    let found = paths(repo, word);
    assert!(found.is_empty() || found == ["a.py", "b.py"], "half a generation: {found:?}");
    !found.is_empty()
}

fn indexed_repo(sandbox: &Sandbox) -> Repo<'_> {
    let repo = sandbox.repo("app", &[]);
    write_both(&repo, "old");
    register(sandbox, &repo);
    index(&repo);
    repo
}

fn index_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    let mut found = vec![sandbox.pulse_home().join("index")];
    while let Some(at) = found.iter().position(|path| path.is_dir()) {
        let entries = fs::read_dir(found.swap_remove(at)).unwrap();
        found.extend(entries.map(|entry| entry.unwrap().path()));
    }
    found
}

#[test]
fn a_writer_stopped_at_any_step_blocks_no_reader_and_may_be_killed() {
    let sandbox = Sandbox::new();
    let repo = indexed_repo(&sandbox);
    for (step, command) in
        STEPS.iter().flat_map(|step| [(step, &["index"][..]), (step, &["index", "--rebuild"])])
    {
        write_both(&repo, "new");
        let signal = sandbox.path("tmp/arrived");
        let stop_there = format!("{step}=return({})", signal.display());
        let writer = repo.pulse(command).env("FAILPOINTS", stop_there).spawn();
        wait_until(step, || fs::remove_file(&signal).is_ok());
        assert_ne!(shows(&repo, "old"), shows(&repo, "new"), "while at {step}");
        drop(writer);

        assert_ne!(shows(&repo, "old"), shows(&repo, "new"), "killed at {step}");
        write_both(&repo, "old");
        assert_eq!(index(&repo)["warnings"], json!([]), "after {step}");
        assert!(shows(&repo, "old"), "after {step}");
    }
    let catalogs = index_files(&sandbox)
        .into_iter()
        .filter(|file| file.to_string_lossy().contains("catalog-"));
    assert_eq!(catalogs.count(), 1);
}

#[test]
fn a_full_disk_is_reported_and_keeps_the_old_index() {
    let sandbox = Sandbox::new();
    let repo = indexed_repo(&sandbox);
    write_both(&repo, "new");
    for step in &STEPS[..3] {
        let failure = repo.pulse(&["index"]).env("FAILPOINTS", format!("{step}=return")).fails();
        assert!(failure.stderr.contains("free some disk space"), "{}", failure.stderr);
        assert!(shows(&repo, "old"), "{step}");
    }
    index(&repo);
    assert!(shows(&repo, "new"));
}

#[cfg(unix)]
#[test]
fn a_write_that_the_system_refuses_midway_leaves_the_old_index() {
    let sandbox = Sandbox::new();
    let repo = indexed_repo(&sandbox);
    let files = index_files(&sandbox).len();
    repo.write("c.py", (0..5_000).map(|n| format!("name{n} = 1\n")).collect::<String>());
    let limited = r#"trap '' XFSZ; ulimit -f 8; exec "$0" index"#;
    let pulse = harness::pulse_executable();
    let failure = sandbox.program("sh").args(["-c", limited]).arg(pulse).cwd(&repo.root).fails();
    assert!(failure.stderr.contains("free space"), "{}", failure.stderr);
    assert!(shows(&repo, "old"));
    assert_eq!(index_files(&sandbox).len(), files);
    assert_eq!(index(&repo)["repos"][0]["added"], 1);
}

#[test]
fn any_file_of_the_index_may_be_truncated_or_deleted() {
    let sandbox = Sandbox::new();
    let repo = indexed_repo(&sandbox);
    let kinds = [
        "current",
        "meta.json",
        ".managed.json",
        "catalog-",
        ".term",
        ".idx",
        ".pos",
        ".store",
        ".fast",
    ];
    for (kind, is_deleted) in kinds.iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let is_of_kind =
            |file: &PathBuf| file.file_name().unwrap().to_string_lossy().contains(kind);
        let is_of_text = |file: &PathBuf| !file.parent().unwrap().ends_with("history-v1");
        let file = index_files(&sandbox).into_iter().filter(is_of_text).find(is_of_kind).unwrap();
        let bytes = fs::read(&file).unwrap();
        if is_deleted {
            fs::remove_file(&file)
        } else {
            fs::write(&file, &bytes[..bytes.len() / 2])
        }
        .unwrap();
        crate::storage::bad_input::assert_plain(&index(&repo)["warnings"].to_string());
        assert!(shows(&repo, "old"), "{kind}, deleted: {is_deleted}");
        repo.pulse(&["index", "--rebuild"]).ok();
    }
    fs::remove_dir_all(sandbox.pulse_home().join("index")).unwrap();
    assert_eq!(index(&repo)["repos"][0]["added"], 2);
}

#[test]
fn a_background_refresh_merges_the_segments_that_updates_left_apart() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("first.py", "def walrus(): pass\n")]);
    register(&sandbox, &repo);
    index(&repo);
    repo.write("second.py", "def narwhal(): pass\n");
    index(&repo);
    let segments = || {
        let is_of_text = |file: &&PathBuf| !file.parent().unwrap().ends_with("history-v1");
        let is_postings = |file: &&PathBuf| file.extension().is_some_and(|it| it == "idx");
        index_files(&sandbox).iter().filter(is_of_text).filter(is_postings).count()
    };
    assert_eq!(segments(), 2);

    fs::write(sandbox.pulse_home().join("local/shop/refresh-requested"), "").unwrap();
    repo.pulse(&["refresh", "--project", "shop"]).ok();
    assert_eq!(segments(), 1);
    assert_eq!(paths(&repo, "walrus narwhal"), ["first.py", "second.py"]);
}
