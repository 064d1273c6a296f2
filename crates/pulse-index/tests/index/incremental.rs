//! After any sequence of updates, an index equals a freshly built one.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use pulse_index::{Index, Match, Passage, Query, SearchOptions, UpdateOptions, Viewpoint};

use crate::fixture::{Fixture, repo};

const WORDS: [&str; 8] =
    ["cart", "order", "refund", "invoice", "ledger", "token", "stock", "price"];

fn some_path(rng: &mut Rng) -> String {
    let folder = rng.choice(["", "src/", "src/deep/", "tests/"]).unwrap();
    format!("{folder}{}.{}", rng.choice(&WORDS[..3]).unwrap(), rng.choice(["py", "md"]).unwrap())
}

fn some_text(rng: &mut Rng) -> String {
    let functions = rng.usize(..30);
    let mut word = || rng.choice(WORDS).unwrap();
    (0..functions)
        .map(|_| format!("def {}_{}():\n    return {}\n\n", word(), word(), word()))
        .collect()
}

/// Returns the paths that a watcher would report.
fn change_something(fixture: &Fixture, checkout: &Path, rng: &mut Rng) -> Vec<PathBuf> {
    let [file, other] = [(); 2].map(|()| checkout.join(some_path(rng)));
    for path in [&file, &other] {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
    }
    // A file that is not there cannot be moved or deleted, which is as good a step as any.
    let _ = match rng.u8(..12) {
        0 => fs::remove_file(&file),
        1 | 2 => fs::rename(&file, &other),
        3 => fs::write(&file, b"\0\0\x01\x02"),
        4 => {
            fs::write(checkout.join(".gitignore"), rng.choice(["", "src/", "*.md"]).unwrap())
                .unwrap();
            return vec![checkout.join(".gitignore")];
        }
        5 | 6 => {
            let branch = format!("{}-{}", checkout.file_name().unwrap().display(), rng.u8(..2));
            fixture.commit(checkout);
            fixture.git(checkout, &["checkout", "--force", &branch]);
            return vec![checkout.join("src")];
        }
        _ => fs::write(&file, some_text(rng)),
    };
    vec![file, other]
}

/// Every chunk, and the outcome of a search with its scores.
fn contents(index: &Index, checkout: &Path) -> (Vec<Passage>, Vec<Match>) {
    let viewpoint = Viewpoint { checkouts: vec![(repo(), checkout.to_owned())] };
    let files = index.files(&viewpoint);
    let chunks = files.iter().flat_map(|file| {
        let at = |line| index.passage_at(&file.repo, &file.path, line, &viewpoint).unwrap();
        (1..).map_while(at).collect::<Vec<_>>()
    });
    let chunks = chunks.collect();
    let options = SearchOptions { viewpoint, ..SearchOptions::default() };
    (chunks, index.search(&Query::new("refund the order_token", &[]), &options).unwrap())
}

#[test]
fn edits_renames_deletions_and_branch_switches_leave_what_a_fresh_index_holds() {
    for seed in 0..3 {
        let (fixture, mut rng) = (Fixture::new(), Rng::with_seed(seed));
        let checkouts = [fixture.root.clone(), fixture.root.with_file_name("task")];
        for branch in ["app-0", "app-1", "task-0", "task-1"] {
            fixture.git(&fixture.root, &["branch", branch]);
        }
        fixture.git(&fixture.root, &["worktree", "add", "../task", "task-0"]);

        let mut chunks_compared = 0;
        for round in 0..15 {
            let mut changed = Vec::new();
            for _ in 0..rng.usize(1..5) {
                changed.extend(change_something(
                    &fixture,
                    rng.choice(&checkouts).unwrap(),
                    &mut rng,
                ));
            }
            let options = UpdateOptions {
                changed: rng.bool().then_some(changed),
                ..UpdateOptions::default()
            };
            let updated = fixture.update("updated", &options);
            let fresh = fixture
                .update("fresh", &UpdateOptions { rebuild: true, ..UpdateOptions::default() });
            assert_eq!(updated.repositories(), fresh.repositories(), "seed {seed}, round {round}");
            for checkout in &checkouts {
                let held = contents(&updated, checkout);
                assert_eq!(held, contents(&fresh, checkout), "seed {seed}, round {round}");
                assert!(!held.0.iter().any(Passage::is_stale), "seed {seed}, round {round}");
                chunks_compared += held.0.len();
            }
        }
        assert!(chunks_compared > 30, "seed {seed} compared only {chunks_compared} chunks");
    }
}

#[test]
fn many_small_updates_leave_an_index_as_small_as_a_fresh_one() {
    let (fixture, mut rng) = (Fixture::new(), Rng::with_seed(1));
    let name = |n: usize| format!("m{n}.py");
    for n in 0..120 {
        fixture.write(&name(n), &some_text(&mut rng));
    }
    for _ in 0..100 {
        let saved = fixture.write(&name(rng.usize(..120)), &some_text(&mut rng));
        fixture.update(
            "updated",
            &UpdateOptions { changed: Some(vec![saved]), ..UpdateOptions::default() },
        );
    }
    fixture.update("fresh", &UpdateOptions::default());
    let [updated, fresh] = ["updated", "fresh"].map(|name| bytes_in(&fixture.folder(name)));
    assert!(updated < fresh * 3 / 2, "{updated} bytes against {fresh}");
}

fn bytes_in(path: &Path) -> u64 {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| bytes_in(&entry.unwrap().path())).sum(),
        Err(_) => fs::metadata(path).unwrap().len(),
    }
}
