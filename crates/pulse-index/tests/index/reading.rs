//! Reading an index, also while it is being updated.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread;

use pulse_index::{
    Boost, Document, Index, Neighbour, Note, Outcome, Query, SearchOptions, UpdateOptions,
    Viewpoint,
};
use pulse_store::RepoPath;

use crate::fixture::{Fixture, found, repo};

fn note(id: &str, body: &str) -> Note {
    Note { id: id.into(), repo: None, title: "Note".into(), tags: Vec::new(), body: body.into() }
}

fn document(path: &str, text: &str) -> Document {
    Document { repo: repo(), path: RepoPath::new(path).unwrap(), text: text.into() }
}

#[test]
fn readers_always_get_a_whole_generation() {
    let fixture = Fixture::new();
    let write = |round: usize| {
        ["a.py", "b.py"].map(|path| fixture.write(path, &format!("beacon = 'r{round}'\n")))
    };
    write(0);
    let first = fixture.update("index", &UpdateOptions::default());
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for round in 1..30 {
                write(round);
                fixture.update(
                    "index",
                    &UpdateOptions { rebuild: round % 3 == 0, ..UpdateOptions::default() },
                );
            }
        });
        while !writer.is_finished() {
            let index = Index::open(&fixture.folder("index")).unwrap().unwrap();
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
    let mut fixture = Fixture::new();
    fixture.notes =
        vec![note("kept", "beacon"), note("edited", "beacon"), note("removed", "beacon")];
    let now = [note("kept", "beacon"), note("edited", "lantern"), note("added", "beacon")];
    let index = fixture.update("index", &UpdateOptions::default()).with_notes(&now).unwrap();
    assert_eq!(found(&index, "beacon", &SearchOptions::default()), ["added", "kept"]);
    assert_eq!(index.get("edited", &Viewpoint::default()).unwrap().unwrap().text, "lantern");
    assert_eq!(index.get("removed", &Viewpoint::default()).unwrap(), None);
    assert_eq!(index.knowledge_count(), 3);
}

#[test]
fn an_update_over_its_file_limit_writes_nothing() {
    let fixture = Fixture::new();
    fixture.write("a.py", "beacon = 1\n");
    fixture.update("index", &UpdateOptions::default());
    fixture.write("b.py", "beacon = 2\n");
    fixture.write("c.py", "beacon = 3\n");
    let max_files = |files| UpdateOptions { max_files: Some(files), ..UpdateOptions::default() };
    let stopped =
        UpdateOptions { stop: Some(Arc::new(AtomicBool::new(true))), ..UpdateOptions::default() };

    assert!(matches!(fixture.try_update("index", &max_files(1)), Ok(Outcome::TooManyFiles)));
    assert_eq!(fixture.try_update("index", &stopped).unwrap_err().message, "indexing was stopped");
    assert_eq!(Index::open(&fixture.folder("index")).unwrap().unwrap().repositories()[0].files, 1);
    assert_eq!(fixture.update("index", &max_files(2)).repositories()[0].files, 3);
}

#[test]
fn summaries_are_ordered_by_priority_and_map_back_to_their_documents() {
    let documents = [
        document("cart.py", "def add_item():\n    pass\n"),
        document("guide.md", "# Setup\nRun it.\n"),
    ];
    let index = Index::in_memory(&documents, &[note("why", "Totals are in cents.")]).unwrap();
    let summaries = index.summaries(&index.summary_keys().unwrap()).unwrap();
    let texts: Vec<_> = summaries.iter().map(|summary| summary.1.as_str()).collect();
    assert_eq!(texts, ["Note \nTotals are in cents.", "Setup Setup Run it.", "cart: add item"]);
    assert_eq!(index.note_keys().unwrap(), [summaries[0].0]);

    let is_relevant = |cosine| {
        let options = SearchOptions {
            nearest: vec![Neighbour { key: summaries[0].0, cosine }],
            ..SearchOptions::default()
        };
        let matches = index.search(&Query::new("how is money represented", &[]), &options).unwrap();
        matches
            .into_iter()
            .filter(|found| found.is_relevant)
            .map(|found| found.passage.id)
            .collect::<Vec<_>>()
    };
    assert_eq!(is_relevant(0.5), ["why"]);
    assert_eq!(is_relevant(0.1), [""; 0]);
}

#[test]
fn a_paraphrased_note_is_not_buried_by_weak_matches_of_words() {
    let documents: Vec<_> = (0..30).map(|n| document(&format!("f{n}.py"), "# money")).collect();
    let index = Index::in_memory(&documents, &[note("why", "Amounts are whole cents.")]).unwrap();
    let nearest = vec![Neighbour { key: index.note_keys().unwrap()[0], cosine: 0.4 }];
    let options = SearchOptions { nearest, ..SearchOptions::default() };
    let matches = index.search(&Query::new("how is money represented", &[]), &options).unwrap();
    assert_eq!(matches[1].passage.id, "why");
}

#[test]
fn a_boost_reorders_matches_and_adds_none() {
    let documents = ["a.py", "b.py", "c.py"]
        .map(|path| document(path, if path == "c.py" { "other" } else { "beacon" }));
    let index = Index::in_memory(&documents, &[]).unwrap();
    let heat = |hot: &Document| Boost { repo: repo(), path: hot.path.clone(), strength: 1.0 };
    let options = SearchOptions {
        boosts: documents[1..].iter().map(heat).collect(),
        ..SearchOptions::default()
    };
    assert_eq!(found(&index, "beacon", &options), ["b.py", "a.py"]);
}

#[test]
fn files_are_found_by_suffix_and_declaration() {
    let documents = [
        document("src/cart.py", "def add_item():\n    pass\n"),
        document("lib/cart.py", "add_item()\n"),
    ];
    let (index, all) = (Index::in_memory(&documents, &[]).unwrap(), Viewpoint::default());
    let paths = |files: Vec<pulse_index::IndexedFile>| {
        files.into_iter().map(|file| file.path.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(paths(index.files_ending_with("src/cart.py", &all).unwrap()), ["src/cart.py"]);
    assert_eq!(paths(index.files_declaring("Cart.add_item", &all).unwrap()), ["src/cart.py"]);

    let at = |line| index.passage_at(&repo(), &documents[0].path, line, &all).unwrap();
    assert_eq!(index.get(&at(2).unwrap().id, &all).unwrap(), at(1));
    assert_eq!(at(3), None);
}
