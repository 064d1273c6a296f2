use std::fs;

use harness::{Run, Signal, column, wait_until};
use serde_json::{Value, json};

use super::*;

fn vector_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.pulse_home().join("index/shop/vectors-minilm-751bff37.v1")
}

fn coverage(repo: &Repo) -> Value {
    repo.pulse(&["semantic", "status"]).json()["vectors"].take()
}

/// The search still answers by its words, and its one warning ends with `fix`.
#[track_caller]
fn assert_falls_back(search: Run, fix: &str) {
    let found = search.json();
    assert_eq!(
        (&found["mode"], &found["results"][0]["path"]),
        (&json!("lexical"), &json!("invoice.py"))
    );
    let [warning] = &found["warnings"].as_array().unwrap()[..] else { panic!("{found}") };
    assert!(warning.as_str().unwrap().ends_with(fix), "{warning}");
}

#[test]
fn a_paraphrase_finds_its_note_by_meaning_alone() {
    let sandbox = tools::sandbox();
    let repo = embedded_shop(&sandbox);

    let found = repo.pulse(&["search", PARAPHRASE]).json();
    assert_eq!((&found["mode"], &found["warnings"]), (&json!("hybrid"), &json!([])));
    assert_eq!(column(&found["results"], "title")[0], NOTES[0].0);

    let by_words = repo.pulse(&["search", PARAPHRASE, "--no-semantic"]).json();
    assert_eq!(by_words, json!({"mode": "lexical", "results": [], "warnings": []}));
}

#[test]
fn any_semantic_fault_falls_back_to_lexical_search_and_names_the_fix() {
    let sandbox = tools::sandbox();
    let repo = shop(&sandbox);
    let search = || repo.pulse(&["search", "invoice total"]);
    assert_falls_back(search(), "run `pulse semantic setup`");

    link_model(&sandbox);
    assert_eq!(repo.pulse(&["index", "--no-semantic"]).json()["embedded"], 0);
    assert_falls_back(search(), "run `pulse index`");

    fs::write(vector_file(&sandbox), "not vectors").unwrap();
    assert_falls_back(search(), "run `pulse index` to embed the texts again");
    assert_eq!(repo.pulse(&["index"]).json()["embedded"], 5);

    for runtime in [sandbox.path("absent"), sandbox.write("text", "not a library")] {
        let fix = "or unset it and run `pulse semantic setup`";
        assert_falls_back(search().env("ORT_DYLIB_PATH", runtime), fix);
    }

    let weights = sandbox.pulse_home().join(MODEL_FOLDER).join("model_quantized.onnx");
    let length = weights.metadata().unwrap().len();
    fs::remove_file(&weights).unwrap();
    fs::File::create(&weights).unwrap().set_len(length).unwrap();
    assert_falls_back(search(), "run `pulse semantic setup` to repair it");

    repo.write("refund.py", "def refund(order):\n    pass\n");
    let report = repo.pulse(&["index"]).json();
    assert_eq!((&report["repos"][0]["added"], &report["embedded"]), (&json!(1), &json!(0)));
    assert!(report["warnings"][0].as_str().unwrap().ends_with("to repair it"), "{report}");
}

#[test]
fn nothing_unchanged_is_embedded_twice() {
    let sandbox = tools::sandbox();
    let repo = embedded_shop(&sandbox);
    assert_eq!(repo.pulse(&["index"]).json()["embedded"], 0);
    assert_eq!(repo.pulse(&["index", "--rebuild"]).json()["embedded"], 0);

    repo.write("cart.py", "def empty_cart(cart):\n    cart.clear()\n");
    assert_eq!(repo.pulse(&["index"]).json()["embedded"], 1);
    repo.git(&["checkout", "cart.py"]);
    assert_eq!(repo.pulse(&["index"]).json()["embedded"], 0);
    assert_eq!(coverage(&repo), json!({"embedded": 5, "total": 5}));
}

#[test]
fn a_killed_index_run_keeps_what_it_embedded_and_resumes() {
    let sandbox = tools::sandbox();
    let repo = shop(&sandbox);
    link_model(&sandbox);
    repo.write("refund.py", "def refund(order):\n    pass\n");

    let stalled = repo.pulse(&["index"]).env("FAILPOINTS", "embed::append=3*off->pause").spawn();
    wait_until("three vectors", || coverage(&repo) == json!({"embedded": 3, "total": 6}));
    stalled.signal(Signal::KILL);
    stalled.finish();

    let first = |query| repo.pulse(&["search", query]).json()["results"][0].take();
    assert_eq!(first("refund order")["path"], "refund.py");
    assert_eq!(first(PARAPHRASE)["title"], NOTES[0].0);
    assert_eq!(repo.pulse(&["index"]).json()["embedded"], 3);
}

#[test]
fn a_new_note_is_found_by_meaning_at_once_and_what_is_new_is_embedded_unasked() {
    let sandbox = tools::sandbox();
    let repo = embedded_shop(&sandbox);
    let note = ["--title", "Alcohol", "--body", "Wine is sold only after an age check."];
    repo.pulse(&["knowledge", "add", "--type", "fact"]).args(note).ok();
    let search = || repo.pulse(&["search", "preventing minors from ordering beer"]).json();
    assert_eq!(search()["results"][0]["title"], "Alcohol");
    assert_eq!(coverage(&repo), json!({"embedded": 5, "total": 6}));

    repo.pulse(&["config", "set", "autoIndex", "true"]).ok();
    repo.write("refund.py", "def refund(order):\n    pass\n");
    search();
    wait_until("both vectors", || coverage(&repo) == json!({"embedded": 7, "total": 7}));
}
