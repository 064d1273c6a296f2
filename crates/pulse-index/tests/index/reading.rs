//! What readers get, while writers come and go.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use pulse_index::{
    Boost, Document, Index, Neighbour, Note, Outcome, Query, SearchOptions, Signal, Target,
    UpdateOptions, Viewpoint,
};
use pulse_store::RepoPath;

use crate::bench::{Bench, found, repo};

fn note(id: &str, body: &str) -> Note {
    Note { id: id.into(), repo: None, title: "Note".into(), tags: Vec::new(), body: body.into() }
}

fn document(path: &str, text: &str) -> Document {
    Document { repo: repo(), path: RepoPath::new(path).unwrap(), text: text.into() }
}

#[test]
fn readers_always_get_a_whole_generation() {
    let bench = Bench::new();
    let write = |round: usize| {
        ["a.py", "b.py"].map(|path| bench.write(path, &format!("beacon = 'r{round}'\n")))
    };
    write(0);
    let first = bench.update("index", &UpdateOptions::default());
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for round in 1..30 {
                write(round);
                bench.update(
                    "index",
                    &UpdateOptions { rebuild: round % 3 == 0, ..UpdateOptions::default() },
                );
            }
        });
        while !writer.is_finished() {
            let index = Index::open(&bench.folder("index")).unwrap().unwrap();
            let matches =
                index.search(&Query::new("beacon", &[]), &SearchOptions::default()).unwrap();
            let [a, b] = matches.as_slice() else { panic!("{matches:?}") };
            assert_eq!(a.passage.text, b.passage.text);
        }
    });
    assert_eq!(found(&first, "r0", &SearchOptions::default()), ["a.py", "b.py"]);
}

#[test]
fn knowledge_newer_than_the_generation_counts_at_once() {
    let mut bench = Bench::new();
    bench.notes = vec![note("kept", "beacon"), note("edited", "beacon"), note("removed", "beacon")];
    let now = [note("kept", "beacon"), note("edited", "lantern"), note("added", "beacon")];
    let index = bench.update("index", &UpdateOptions::default()).with_notes(&now).unwrap();
    assert_eq!(found(&index, "beacon", &SearchOptions::default()), ["added", "kept"]);
    assert_eq!(index.get("edited", &Viewpoint::default()).unwrap().unwrap().text, "lantern");
    assert_eq!(index.get("removed", &Viewpoint::default()).unwrap(), None);
    assert_eq!(index.knowledge_count(), 3);
}

#[test]
fn an_update_that_gives_up_writes_nothing() {
    let bench = Bench::new();
    bench.write("a.py", "beacon = 1\n");
    bench.update("index", &UpdateOptions::default());
    bench.write("b.py", "beacon = 2\n");
    bench.write("c.py", "beacon = 3\n");
    let at_most = |files| UpdateOptions { at_most: Some(files), ..UpdateOptions::default() };
    let stopped =
        UpdateOptions { stop: Some(Arc::new(AtomicBool::new(true))), ..UpdateOptions::default() };

    assert!(matches!(bench.try_update("index", &at_most(1)), Ok(Outcome::TooMuch)));
    assert_eq!(bench.try_update("index", &stopped).unwrap_err().message, "indexing was stopped");
    assert_eq!(Index::open(&bench.folder("index")).unwrap().unwrap().repositories()[0].files, 1);
    assert_eq!(bench.update("index", &at_most(2)).repositories()[0].files, 3);
}

#[test]
fn gists_come_in_order_and_lead_back_to_what_they_stand_for() {
    let documents = [
        document("cart.py", "def add_item():\n    pass\n"),
        document("guide.md", "# Setup\nRun it.\n"),
    ];
    let index = Index::in_memory(&documents, &[note("why", "Totals are in cents.")]).unwrap();
    let gists = index.gists(&index.gist_keys().unwrap()).unwrap();
    let texts: Vec<_> = gists.iter().map(|gist| gist.text.as_str()).collect();
    assert_eq!(texts, ["Note \nTotals are in cents.", "Setup Setup Run it.", "cart: add item"]);
    assert_eq!(index.note_keys().unwrap(), [gists[0].key]);

    let clears_bar = |cosine| {
        let options = SearchOptions {
            nearest: vec![Neighbour { key: gists[0].key, cosine }],
            ..SearchOptions::default()
        };
        let matches = index.search(&Query::new("how is money represented", &[]), &options).unwrap();
        matches
            .into_iter()
            .filter(|found| found.clears_bar)
            .map(|found| found.passage.id)
            .collect::<Vec<_>>()
    };
    assert_eq!(clears_bar(0.5), ["why"]);
    assert_eq!(clears_bar(0.1), [""; 0]);
}

#[test]
fn a_boost_reorders_matches_and_adds_none() {
    let documents = ["a.py", "b.py", "c.py"]
        .map(|path| document(path, if path == "c.py" { "other" } else { "beacon" }));
    let index = Index::in_memory(&documents, &[]).unwrap();
    let heat = |hot: &Document| Boost {
        signal: Signal::Heat,
        target: Target::File(repo(), hot.path.clone()),
        strength: 1.0,
    };
    let options = SearchOptions {
        boosts: documents[1..].iter().map(heat).collect(),
        ..SearchOptions::default()
    };
    assert_eq!(found(&index, "beacon", &options), ["b.py", "a.py"]);
}

#[test]
fn files_are_found_by_suffix_identifier_and_declaration() {
    let documents = [
        document("src/cart.py", "def add_item():\n    pass\n"),
        document("lib/cart.py", "add_item()\n"),
    ];
    let (index, all) = (Index::in_memory(&documents, &[]).unwrap(), Viewpoint::default());
    let paths = |files: Vec<pulse_index::IndexedFile>| {
        files.into_iter().map(|file| file.path.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(paths(index.files_ending_with("src/cart.py", &all).unwrap()), ["src/cart.py"]);
    assert_eq!(
        paths(index.files_containing("add_item", &all).unwrap()),
        ["lib/cart.py", "src/cart.py"]
    );
    assert_eq!(paths(index.files_declaring("Cart.add_item", &all).unwrap()), ["src/cart.py"]);

    let at = |line| index.passage_at(&repo(), &documents[0].path, line, &all).unwrap();
    assert_eq!(index.get(&at(2).unwrap().id, &all).unwrap(), at(1));
    assert_eq!(at(3), None);
}
