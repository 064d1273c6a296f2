//! Manifests and the config, as people leave them after an edit by hand.

use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::shop;

const MANIFEST: &str = "home/.pulse/projects/shop/project.yaml";
const RELATIONSHIPS: &str = "home/.pulse/projects/shop/relationships.yaml";

fn api(sandbox: &Sandbox) -> Repo<'_> {
    let api = sandbox.repo("api", &[("src/main.rs", "fn main() {}")]);
    shop(sandbox, &[&api]);
    api
}

/// What `doctor` warns of under `name`, each with its hint.
fn warnings(repo: &Repo, name: &str) -> Vec<String> {
    let report = repo.pulse(&["doctor"]).json();
    let checks = report["checks"].as_array().unwrap().iter();
    let text = |check: &Value, field: &str| check[field].as_str().unwrap().to_owned();
    checks
        .filter(|check| check["name"] == name && check["status"] == "warning")
        .map(|check| format!("{}; {}", text(check, "message"), text(check, "hint")))
        .map(|warning| warning.rsplit(['/', '\\']).next().unwrap().to_owned())
        .collect()
}

#[test]
fn a_misspelt_key_is_named_and_a_key_of_ones_own_is_not() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    sandbox.write(
        MANIFEST,
        "id: shop\nowner: payments\nrepos:\n  - name: api\n    Purpose: Orders\n    note: mine\n    \
         mandatroy: true\nsettings:\n  exclusion: [private/]\n",
    );
    sandbox.write(RELATIONSHIPS, "relationship: []\n");
    sandbox.write("home/.pulse/config.json", r#"{"version": 1, "context_tokens": 5, "mine": 1}"#);

    let expected = [
        r#"project.yaml: the key "Purpose" is ignored; did you mean purpose?"#,
        r#"project.yaml: the key "mandatroy" is ignored; did you mean mandatory?"#,
        r#"project.yaml: the key "exclusion" is ignored; did you mean exclusions?"#,
        r#"relationships.yaml: the key "relationship" is ignored; did you mean relationships?"#,
    ];
    assert_eq!(warnings(&api, "shop: manifest"), expected);
    let in_config =
        r#"config.json: the key "context_tokens" is ignored; did you mean contextTokens?"#;
    assert_eq!(warnings(&api, "config"), [in_config]);
    assert!(api.pulse(&["project", "show"]).ok().stderr.contains(expected[0]));
    assert!(api.pulse(&["settings"]).ok().stderr.contains(expected[2]));
    assert!(api.pulse(&["config"]).ok().stderr.contains(in_config));
}

#[test]
fn a_dangling_name_and_an_emptied_manifest_are_reported() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    sandbox.write(MANIFEST, "repos: [{name: api}]\ncomponents: [{name: cart, repo: web}]\n");
    sandbox
        .write(RELATIONSHIPS, "relationships: [{from: 'repo:api', type: calls, to: 'repo:db'}]\n");
    assert_eq!(
        warnings(&api, "shop: manifest"),
        [
            r#"component cart: there is no repository "web"; the project has: api"#,
            r#"repo:api calls repo:db: there is no repository "db"; the project has: api"#,
        ]
    );

    sandbox.write(MANIFEST, "");
    let none = "there are none; add one with `pulse repo add DIR`";
    assert_eq!(warnings(&api, "shop: repositories"), [none]);
}

#[test]
fn a_component_whose_path_is_not_there_is_added_with_a_warning() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    let added = api.pulse(&["component", "add", "core", "--path", "scr"]).ok();
    assert!(added.stderr.contains("api has no scr"), "{added:#?}");
    assert_eq!(api.pulse(&["component", "edit", "core", "--path", "src"]).ok().stderr, "");
}

#[test]
fn a_relationships_type_is_the_same_in_any_letter_case() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    api.pulse(&["component", "add", "core"]).ok();
    let written =
        "relationships:\n  - from: repo:api\n    type: Depends on\n    to: component:core\n";
    sandbox.write(RELATIONSHIPS, written);

    let added = api.pulse(&["relationship", "add", "api", "depends-on", "core"]).json();

    assert_eq!(added["type"], "depends-on");
    assert_eq!(api.pulse(&["relationship", "list"]).json(), json!([added]));
}

#[test]
fn a_manifest_that_cannot_be_read_gets_the_true_cause() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    for (manifest, cause) in [
        ("```yaml\nid: shop\n```\n", ":1: the YAML is inside a Markdown code block"),
        ("version:\u{a0}1\nid:\u{a0}shop\n", ":1: the line has a no-break space"),
        ("id: shop\nversion: \"one\"\n", ":2: expected a whole number"),
        ("id: shop\nrepos:\n  - api\n", ":3: expected `key: value` here"),
        ("id: shop\rrepos:\r\t- name: api\r\n", ":3: the line is indented with a tab"),
        ("id: shop\nname: x\nrepos:\r\t- name: api\n", ":4: the line is indented with a tab"),
    ] {
        sandbox.write(MANIFEST, manifest);
        let error = api.pulse(&["repo", "list", "--project", "shop"]).error();
        assert!(error["message"].as_str().unwrap().contains(cause), "{manifest:?}: {error}");
    }
}

/// A tool that appends to a file whose lines end in CR gives it one LF.
#[test]
fn carriage_returns_end_lines_beside_a_line_feed() {
    let sandbox = Sandbox::new();
    let api = api(&sandbox);
    sandbox.write(MANIFEST, "# Ours\rid: shop\rrepos:\r  - name: api\r\n");
    assert_eq!(column(&api.pulse(&["repo", "list"]).json(), "name"), ["api"]);

    let rule = "---\rtype: rule\rtitle: Cents\r---\rMoney is in cents.\n";
    sandbox.write("home/.pulse/projects/shop/knowledge/cents.md", rule);
    assert_eq!(column(&api.pulse(&["knowledge", "list"]).json(), "type"), ["rule"]);

    let policy = sandbox.write("policy.yaml", "# Ours\rwrite:\r  allow: [\"src/**\"]\n");
    api.write("elsewhere.rs", "");
    let report = api.pulse(&["policy", "check", "--json", "--policy"]).arg(policy).fails().json();
    assert_eq!(column(&report["violations"], "path"), ["elsewhere.rs"]);
}
