//! What docs/guides/snapshots.md shows, replayed.

use harness::fixtures::snapshot::{Served, assert_citations, manual_blocks, records};
use harness::{Sandbox, pulse_executable, workspace};
use serde_json::Value;

fn has_all_of(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().all(|(name, field)| has_all_of(&whole[name], field))
        }
        (Value::Array(all), Value::Array(shown)) => {
            all.len() == shown.len()
                && all.iter().zip(shown).all(|(whole, part)| has_all_of(whole, part))
        }
        _ => whole == part,
    }
}

#[test]
fn the_walk_through_pulses_own_snapshot_gives_what_the_page_says() {
    let sandbox = Sandbox::new();
    sandbox.put_on_path("pulse", &pulse_executable());
    let clone = sandbox.repo("clone", &[]);
    let sources =
        ["README.md", "docs", "examples", "snapshot.yaml"].map(|name| workspace().join(name));
    clone.program("cp").arg("-R").args(sources).arg(".").ok();
    clone.commit("Copy the manual");

    let (mut server, mut printed, mut replies) = (None::<Served>, String::new(), 0);
    for (language, text) in manual_blocks() {
        if language == "json" {
            assert!(
                has_all_of(
                    &serde_json::from_str(&printed).unwrap(),
                    &serde_json::from_str(&text).unwrap()
                ),
                "{printed}"
            );
            replies += 1;
        }
        for command in text.lines().filter(|_| language == "sh") {
            if let Some(file) = command.strip_prefix("pulse snapshot serve ") {
                server = Some(Served::start(&sandbox, &clone.path(file), &[]));
            } else {
                let command =
                    command.replace("127.0.0.1:8788", server.as_ref().map_or("", Served::address));
                printed = clone.program("sh").args(["-c", &command]).ok().stdout;
            }
        }
    }
    assert_eq!(replies, 3);
    assert_citations(&clone, &records(&clone.path("pulse.snapshot")));

    clone.pulse(&["project", "create", "shop", "--directory", "examples/team-project"]).ok();
    let map = clone.pulse(&["context", "map", "--project", "shop"]).ok().stdout;
    assert!(
        map.contains("repo:web calls repo:api") && map.contains("Money is counted in cents"),
        "{map}"
    );
}
