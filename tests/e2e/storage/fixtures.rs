//! The homes in `tests/fixtures/homes`, one for each format, which every later release must open.
//!
//! When a format changes, add a home with `cargo test --workspace -- --ignored write_the_home`, and
//! leave the older ones as they are.

use std::fs;
use std::path::{Path, PathBuf};

use harness::{Repo, Sandbox, column};
use rusqlite::Connection;
use serde_json::json;

use super::files_in;
use crate::knowledge::{add, hook};

const NEWEST: &str = "2";
const NOW: &str = "2030-01-01T00:00:00Z";
const TOKEN: &str = "export function refresh(token) {\n  return sign(token, 3600);\n}\n";

fn homes() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/homes")
}

fn machine() -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("PULSE_NOW", NOW);
    sandbox
}

fn repositories(sandbox: &Sandbox) -> [Repo<'_>; 2] {
    [sandbox.repo("auth", &[("token.ts", TOKEN)]), sandbox.repo("web", &[])]
}

/// Every table and index, with the columns of each table.
fn schema_of(home: &Path) -> Vec<String> {
    let query = "SELECT s.name || ' ' || coalesce(c.name || ' ' || c.type, '') FROM sqlite_schema s \
                 LEFT JOIN pragma_table_info(s.name) c ORDER BY 1";
    let state = Connection::open(home.join("state.sqlite")).unwrap();
    let mut rows = state.prepare(query).unwrap();
    rows.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn every_stored_home_opens_with_all_that_it_held() {
    let fresh = Sandbox::new();
    fresh.pulse(&["init"]).ok();
    assert!(homes().join(NEWEST).is_dir());

    for home in fs::read_dir(homes()).unwrap() {
        let sandbox = machine();
        let [auth, web] = repositories(&sandbox);
        for (path, content) in files_in(&home.unwrap().path()) {
            sandbox.write(&format!("home/.pulse/{}", path.display()), content);
        }
        let registry = sandbox.pulse_home().join("registry.json");
        let paths = fs::read_to_string(&registry).unwrap();
        fs::write(registry, paths.replace("[sandbox]/", sandbox.path("").to_str().unwrap()))
            .unwrap();

        let project = web.pulse(&["project", "show"]).json();
        assert_eq!(column(&project["repos"], "purpose"), ["Signs tokens", ""]);
        assert_eq!(column(&project["repos"], "presence"), ["present"; 2]);
        assert_eq!(column(&project["relationships"], "to"), ["component:tokens"]);

        let settings = web.pulse(&["settings"]).json();
        let values = ["autoIndex", "extensions", "transcript"].map(|key| &settings[key]["value"]);
        assert_eq!(json!(values), json!([false, [".liquid"], "basic"]));
        assert_eq!(web.pulse(&["config"]).json()["prices"]["model"]["input"], 3.0);

        let records = auth.pulse(&["knowledge", "list"]).json();
        assert_eq!(column(&records, "title"), ["Lint first", "Tokens last an hour"]);
        assert_eq!(column(&records[1]["anchors"], "state"), ["fresh"; 2]);

        assert_eq!(web.pulse(&["project", "remove", "shop"]).error()["code"], "live_sessions");
        assert_eq!(schema_of(&sandbox.pulse_home()), schema_of(&fresh.pulse_home()));
    }
}

#[test]
#[ignore = "writes into the source tree"]
fn write_the_home_of_this_format() {
    let sandbox = machine();
    let [auth, web] = repositories(&sandbox);
    for command in [
        &["project", "create", "shop", "--name", "The shop"][..],
        &["repo", "add", "--purpose", "Signs tokens", "--tags", "auth", "--mandatory"],
        &["repo", "add", "../web"],
        &["component", "add", "tokens", "--path", "token.ts"],
        &["relationship", "add", "repo:web", "calls", "component:tokens"],
        &["config", "set", "autoIndex", "false"],
        &["config", "price", "model", "--input", "3"],
        &["settings", "add", "extensions", ".liquid"],
    ] {
        auth.pulse(command).ok();
    }
    add(&web, "rule", "Lint first", "Run the linter.").args(["--scope", "project"]).ok();
    let anchors = ["--anchor", "token.ts", "--anchor", "token.ts#refresh"];
    add(&auth, "decision", "Tokens last an hour", "Longer ones outlived accounts.")
        .args(anchors)
        .ok();
    hook(&auth, "claude", json!({"hook_event_name": "SessionStart", "source": "startup"}));
    auth.pulse(&["settings", "set", "transcript", "basic"]).ok();
    // Closing this connection checkpoints the write-ahead log.
    schema_of(&sandbox.pulse_home());

    let target = homes().join(NEWEST);
    let _ = fs::remove_dir_all(&target);
    for (path, content) in files_in(&sandbox.pulse_home()) {
        if ["config.json", "registry.json", "state.sqlite", "projects"]
            .iter()
            .any(|kept| path.starts_with(kept))
        {
            let content = String::from_utf8(content).map_or_else(
                |binary| binary.into_bytes(),
                |text| sandbox.portable(&text).into_bytes(),
            );
            fs::create_dir_all(target.join(&path).parent().unwrap()).unwrap();
            fs::write(target.join(path), content).unwrap();
        }
    }
}
