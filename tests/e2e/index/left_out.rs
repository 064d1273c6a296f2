use harness::fixtures::snapshot::{build, records};
use harness::{Repo, Sandbox, column, symlink};
use serde_json::json;

use super::{changes, explain, index, paths, register};

/// Every file holds this, so one search lists them all.
const MARK: &str = "beacon = 1\n";

fn write_marked(repo: &Repo, files: &[&str]) {
    for file in files {
        repo.write(file, MARK);
    }
}

#[test]
fn ignore_rules_get_the_same_answer_as_git() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("tracked.gen.py", MARK)]);
    repo.write(".gitignore", "cache/*\n!cache/keep.py\n*.gen.py\nshut/\n!shut/in.py\n{a,b}.py\n");
    repo.write("pkg/.gitignore", "/local.py\n!wanted.gen.py\n");
    repo.write(".git/info/exclude", "private.py\n");
    sandbox.write("home/.config/git/ignore", "global.py\n");
    write_marked(
        &repo,
        &["cache/keep.py", "cache/drop.py", "new.gen.py", "shut/in.py", "a.py", "private.py"],
    );
    write_marked(&repo, &["global.py", "pkg/local.py", "pkg/deep/local.py", "pkg/wanted.gen.py"]);
    register(&sandbox, &repo);
    index(&repo);

    let listed = repo.git(&["ls-files", "--cached", "--others", "--exclude-standard", "*.py"]);
    let mut by_git: Vec<_> = listed.lines().collect();
    by_git.sort();
    assert_eq!(
        by_git,
        ["a.py", "cache/keep.py", "pkg/deep/local.py", "pkg/wanted.gen.py", "tracked.gen.py"]
    );
    assert_eq!(paths(&repo, "beacon"), by_git);
    let why = explain(&repo, "pkg/local.py");
    assert_eq!(
        (&why["reason"], &why["rule"]),
        (&json!("gitignore"), &json!("pkg/.gitignore:1:/local.py"))
    );
}

#[test]
fn each_file_that_is_left_out_is_counted_and_explained() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("cart.py", MARK), ("package.json", "{}")]);
    let cases = [
        (".env", "secret", MARK.to_owned()),
        ("node_modules/pad/index.js", "dependency", MARK.into()),
        ("dist/app.js", "generated", MARK.into()),
        ("blob.py", "binary", "beacon\0\0\0\x01\x02".into()),
        ("big.py", "tooLarge", MARK.repeat(400_000)),
        ("bundle.js", "minified", "function a(b){return beacon(b);};".repeat(6_000)),
        ("drafts/idea.py", "pulseignore", MARK.into()),
        ("legacy/old.py", "excluded", MARK.into()),
        ("theme.csv", "unsupported", MARK.into()),
    ];
    for (path, _, content) in &cases {
        repo.write(path, content);
    }
    repo.write(".pulseignore", "drafts/\n");
    register(&sandbox, &repo);
    repo.pulse(&["settings", "add", "exclusions", "legacy/**"]).ok();

    let report = index(&repo);
    assert_eq!(paths(&repo, "beacon"), ["cart.py"]);
    for (path, reason, _) in &cases {
        let why = explain(&repo, path);
        assert_eq!((&why["included"], &why["reason"]), (&json!(false), &json!(reason)), "{path}");
        // .pulseignore is itself neither source, docs nor config.
        assert_eq!(
            report["repos"][0]["skipped"][reason],
            1 + u64::from(*reason == "unsupported"),
            "{path}"
        );
    }
    assert_eq!(explain(&repo, "drafts/idea.py")["rule"], "drafts/");

    repo.pulse(&["settings", "add", "extensions", ".csv"]).ok();
    repo.pulse(&["settings", "remove", "exclusions", "legacy/**"]).ok();
    assert_eq!(
        explain(&repo, "dist/app.js")["hint"],
        "to include it, add the line `!/dist` to .pulseignore"
    );
    repo.write(".pulseignore", "drafts/\n!/dist\n!.env\n");
    index(&repo);
    assert_eq!(paths(&repo, "beacon"), ["cart.py", "dist/app.js", "legacy/old.py", "theme.csv"]);
}

#[test]
fn a_folders_name_never_excludes_tracked_source() {
    let sandbox = Sandbox::new();
    let tracked = [
        "bin/run.py",
        "build/plan.py",
        "dist/ship.py",
        "out/log.py",
        "target/aim.py",
        "vendor/sell.py",
    ];
    let repo = sandbox.repo("app", &tracked.map(|path| (path, MARK)));
    repo.write("package.json", "{}");
    repo.write("bin/deploy", format!("#!/bin/sh\n{MARK}"));
    register(&sandbox, &repo);
    index(&repo);
    assert_eq!(paths(&repo, "beacon"), [&["bin/deploy"], &tracked[..]].concat());
}

#[test]
fn pulseignore_reads_the_same_however_it_was_saved() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("a.py", MARK), ("b.py", MARK), ("c.py", MARK)]);
    register(&sandbox, &repo);
    let utf16 = "\u{feff}a.py\r\nb.py\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [b"\xef\xbb\xbfa.py\nb.py".to_vec(), b"\r\n  a.py  \r\n\r\nb.py\t\r\n".to_vec(), utf16]
    {
        repo.write(".pulseignore", &saved);
        assert_eq!(index(&repo)["warnings"], json!([]));
        assert_eq!(paths(&repo, "beacon"), ["c.py"], "{saved:?}");
    }

    repo.write(".pulseignore", "a.py\n[z-a].py\n");
    let warning = index(&repo)["warnings"][0].as_str().unwrap().to_owned();
    assert!(warning.starts_with("app: .pulseignore:2: "), "{warning}");
    assert_eq!(paths(&repo, "beacon"), ["b.py", "c.py"]);
}

#[test]
fn search_symbols_and_snapshots_all_honour_a_nested_pulseignore() {
    let sandbox = Sandbox::new();
    let files = ["docs/drafts/idea.py", "docs/kept.py", "docs/old.py", "docs/secret.py", "old.py"];
    let repo = sandbox.repo("app", &files.map(|file| (file, MARK)));
    repo.write(".pulseignore", "kept.py\n");
    repo.write("docs/.pulseignore", "drafts/\n/old.py\nsecret.py\n!kept.py\n");
    repo.write("snapshot.yaml", "source:\n  - path: '**/*.py'\n");
    repo.commit("Hide the drafts");
    register(&sandbox, &repo);
    index(&repo);
    let snapshot = sandbox.path("snapshot");
    build(&repo, &snapshot).ok();

    let kept = ["docs/kept.py", "old.py"];
    assert_eq!(paths(&repo, "beacon"), kept);
    assert_eq!(column(&repo.pulse(&["symbol", "beacon"]).json()["definitions"], "path"), kept);
    assert_eq!(column(&json!(records(&snapshot)), "id"), kept.map(|path| format!("app:{path}")));
}

#[test]
fn a_submodule_is_indexed_and_what_is_skipped_is_named() {
    let sandbox = Sandbox::new();
    let library = sandbox.repo("library", &[("lib.py", MARK)]);
    let repo = sandbox.repo("app", &[("app.py", MARK)]);
    let origin = library.root.to_str().unwrap();
    // The steps of `git submodule add` and `deinit`, which are scripts that need sed.
    std::fs::create_dir_all(repo.path(".git/modules/libs")).unwrap();
    for path in ["libs/full", "libs/empty"] {
        repo.git(&["clone", &format!("--separate-git-dir=.git/modules/{path}"), origin, path]);
        for (key, value) in [("path", path), ("url", origin)] {
            repo.git(&["config", "--file=.gitmodules", &format!("submodule.{path}.{key}"), value]);
        }
    }
    repo.commit("Add submodules");
    for file in ["libs/empty/.git", "libs/empty/lib.py"] {
        std::fs::remove_file(repo.path(file)).unwrap();
    }
    repo.git(&["clone", origin, "scratch"]);
    register(&sandbox, &repo);

    assert_eq!(
        index(&repo)["warnings"],
        json!([
            "app: libs/empty was left out (empty submodule); to include it, run `git submodule update --init`",
            "app: scratch was left out (nested repository); to include it, add the line `!/scratch` to .pulseignore",
        ])
    );
    assert_eq!(paths(&repo, "beacon"), ["app.py", "libs/full/lib.py"]);
    repo.write(".pulseignore", "!/scratch\n");
    repo.write("libs/full/lib.py", "beacon = 2\n");
    assert_eq!(changes(&index(&repo)), [1, 1, 0]);
}

#[test]
fn symlinks_add_no_copy_and_nothing_from_outside() {
    let sandbox = Sandbox::new();
    let outside = sandbox.write("elsewhere/far.py", MARK);
    let repo = sandbox.repo("app", &[("src/real.py", MARK), ("swapped/far.py", "other = 1\n")]);
    std::fs::remove_dir_all(repo.path("swapped")).unwrap();
    for (target, link) in [
        ("..".as_ref(), "src/up"),
        ("nowhere.py".as_ref(), "dangling.py"),
        ("src/real.py".as_ref(), "alias.py"),
        (outside.as_path(), "far.py"),
        (outside.parent().unwrap(), "swapped"),
    ] {
        symlink(target, repo.path(link)).unwrap();
    }
    register(&sandbox, &repo);
    assert_eq!(index(&repo)["repos"][0]["skipped"], json!({"symlink": 6}));
    assert_eq!(paths(&repo, "beacon"), ["src/real.py"]);
}

#[test]
fn a_plain_folder_needs_no_git() {
    let mut sandbox = Sandbox::new();
    for path in ["a.py", "skip.py", "node_modules/b.js", "sub/c.py", "sub/d.py"] {
        sandbox.write(&format!("code/plain/{path}"), MARK);
    }
    sandbox.write("code/plain/.gitignore", "skip.py\n");
    sandbox.write("code/plain/sub/.gitignore", "d.py\n");
    sandbox.set_env("PATH", "");
    let found = sandbox.pulse(&["search", "beacon", "--path", "plain"]).json();
    let found: Vec<_> =
        found["results"].as_array().unwrap().iter().map(|hit| &hit["path"]).collect();
    assert_eq!(found, ["a.py", "sub/c.py"]);
}

#[test]
fn explaining_a_path_that_is_not_there_says_so() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app", &[("a.py", MARK)]);
    register(&sandbox, &repo);
    let outside = sandbox.write("elsewhere.py", MARK);
    assert_eq!(repo.pulse(&["index", "--explain"]).arg(outside).error()["code"], "invalid_input");
    let missing = repo.pulse(&["index", "--explain", "b.py"]).fails().stderr;
    assert!(
        sandbox.portable(&missing).contains("cannot read [sandbox]/code/app/b.py"),
        "{missing}"
    );
}
