//! `pulse settings` and `pulse config`.

use std::fs;

use harness::fixtures::system::shop;
use harness::{Repo, Sandbox};
use serde_json::{Value, json};

fn value_and_source(repo: &Repo, key: &str) -> Value {
    let setting = repo.pulse(&["settings"]).json()[key].take();
    json!([setting["value"], setting["source"]])
}

#[test]
fn the_project_overrides_the_config_which_overrides_the_default() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);
    assert_eq!(value_and_source(&api, "contextTokens"), json!([1000, "default"]));

    api.pulse(&["config", "set", "contextTokens", "800"]).ok();
    assert_eq!(value_and_source(&api, "contextTokens"), json!([800, "global"]));
    api.pulse(&["settings", "set", "context-tokens", "600"]).ok();
    assert_eq!(value_and_source(&api, "contextTokens"), json!([600, "project"]));
    api.pulse(&["settings", "unset", "contextTokens"]).ok();
    api.pulse(&["config", "unset", "contextTokens"]).ok();
    assert_eq!(value_and_source(&api, "contextTokens"), json!([1000, "default"]));
}

#[test]
fn lists_add_up() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);

    api.pulse(&["config", "set", "exclusions", "*.snap", "{a,b}/**"]).ok();
    api.pulse(&["settings", "add", "exclusions", "old/", "*.snap"]).ok();
    api.pulse(&["settings", "add", "extensions", ".liquid", "*.NJK,twig"]).ok();
    api.pulse(&["settings", "remove", "extensions", "twig"]).ok();

    assert_eq!(
        value_and_source(&api, "exclusions"),
        json!([["*.snap", "{a,b}/**", "old/"], "project"])
    );
    assert_eq!(value_and_source(&api, "extensions"), json!([[".liquid", ".njk"], "project"]));
}

#[test]
fn an_invalid_value_is_refused_and_no_file_changes() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    shop(&sandbox, &[&api]);
    let files =
        ["config.json", "projects/shop/project.yaml"].map(|name| sandbox.pulse_home().join(name));
    let contents = || files.each_ref().map(|file| fs::read(file).unwrap());
    let before = contents();

    for [verb, key, value] in [
        ["set", "contextTokens", "-5"],
        ["set", "contextTokens", "1.5"],
        ["set", "sessionTokens", "lots"],
        ["add", "sessionTokens", "5"],
        ["set", "transcript", "all"],
        ["set", "severityFileSaved", "NaN"],
        ["add", "exclusions", "[oops"],
        ["add", "extensions", "a/b"],
        ["remove", "stopwords", "absent"],
        ["set", "contextToken", "5"],
    ] {
        for command in ["settings", "config"] {
            let error = api.pulse(&[command, verb, key, value]).error();
            assert_eq!(json!([error["code"], error["details"]]), json!(["invalid_input", [key]]));
        }
    }
    assert_eq!(contents(), before);
}

#[test]
fn a_value_mistyped_by_hand_is_named_and_can_be_set_again() {
    let sandbox = Sandbox::new();
    sandbox.write("home/.pulse/config.json", r#"{"contextTokens": "many"}"#);

    assert_eq!(
        sandbox.portable(&sandbox.pulse(&["config"]).fails().stderr),
        "error: [sandbox]/home/.pulse/config.json: contextTokens cannot be \"many\"\n \
         hint: it takes a whole number from 0 to 100000\n"
    );
    assert_eq!(sandbox.pulse(&["config", "set", "contextTokens", "5"]).json()["value"], 5);
}

#[test]
fn a_manifest_can_never_turn_transcripts_on() {
    let sandbox = Sandbox::new();
    let manifest = "id: shop\nsettings:\n  transcript: full\n";
    let team = sandbox.repo("team", &[("project.yaml", manifest)]);
    team.pulse(&["project", "create", "shop", "--directory", "."]).ok();
    assert_eq!(value_and_source(&team, "transcript"), json!(["off", "default"]));

    team.pulse(&["settings", "set", "transcript", "basic"]).ok();

    assert_eq!(value_and_source(&team, "transcript"), json!(["basic", "machine"]));
    assert_eq!(team.read("project.yaml"), manifest);
}

#[test]
fn a_price_keeps_the_rates_that_are_not_given() {
    let sandbox = Sandbox::new();
    let price = |flags: &[&str]| sandbox.pulse(&["config", "price", "model-4.5"]).args(flags);
    price(&["--input", "3", "--output", "15", "--cache-read", "0.3"]).ok();
    price(&["--cache-write", "3.75"]).ok();
    assert_eq!(price(&["--input", "-1"]).error()["details"], json!(["input"]));

    let rates = json!({"input": 3.0, "output": 15.0, "cacheRead": 0.3, "cacheWrite": 3.75});
    assert_eq!(sandbox.pulse(&["config"]).json()["prices"], json!({"model-4.5": rates}));
    price(&["--remove"]).ok();
    assert_eq!(sandbox.pulse(&["config"]).json()["prices"], json!({}));
}

#[test]
fn rewriting_keeps_comments_unknown_keys_and_symlinks() {
    let sandbox = Sandbox::new();
    let config = "{\n  // Measured.\n  \"contextTokens\": 800,\n  \"future\": [1],\n}\n";
    let manifest =
        "# Ours.\nid: shop\nfuture: 1\nsettings:\n  later: x # kept\n  contextTokens: 500 # why\n";
    let dotfiles = sandbox.repo("dotfiles", &[("config.json", config), ("project.yaml", manifest)]);
    fs::create_dir(sandbox.pulse_home()).unwrap();
    harness::symlink(dotfiles.path("config.json"), sandbox.pulse_home().join("config.json"))
        .unwrap();
    dotfiles.pulse(&["project", "create", "shop", "--directory", "."]).ok();

    dotfiles.pulse(&["config", "set", "contextTokens", "900"]).ok();
    dotfiles.pulse(&["settings", "set", "contextTokens", "600"]).ok();

    assert_eq!(dotfiles.read("config.json"), config.replace("800", "900"));
    assert_eq!(dotfiles.read("project.yaml"), manifest.replace("500", "600"));
}
