use std::fs;

use harness::Sandbox;

use super::{address, assert_same, files_of, marked, rows, set_up};

/// Deletes the whole server, which must affect every marked line of the client and no other.
#[track_caller]
fn assert_linked(system: &str) {
    let sandbox = Sandbox::new();
    let server = &set_up(&sandbox, system)["server"];
    for (path, _) in &files_of(system)["server"] {
        fs::remove_file(server.path(path)).unwrap();
    }
    let impact = server.pulse(&["impact", "--diff"]).json();
    let found = rows(&impact["affected"])
        .map(|it| format!("{} {}", address(it), it["via"].as_str().unwrap()));
    assert_same(
        found,
        marked(system, "LINK").into_iter().map(|(line, link)| format!("{line} {link}")),
    );
}

/// The impact of each target that a `USES` or `MAYBE` mark names is the lines so marked.
#[track_caller]
fn assert_impact(system: &str) {
    let sandbox = Sandbox::new();
    set_up(&sandbox, system);
    let (mut targets, mut expected, mut found) = (Vec::new(), Vec::new(), Vec::new());
    for mark in ["USES", "MAYBE"] {
        for (line, names) in marked(system, mark) {
            for name in names.trim_end_matches("-->").split_whitespace() {
                expected.push(format!("{line} {mark} {name}"));
                targets.extend(Some(name).filter(|name| !targets.contains(name)));
            }
        }
    }
    for name in targets {
        let impact = sandbox.pulse(&["impact", name]).json();
        found.extend(rows(&impact["affected"]).map(|it| {
            format!(
                "{} {} {name}",
                address(it),
                if it["confident"] == true { "USES" } else { "MAYBE" }
            )
        }));
    }
    assert_same(found, expected);
}

#[test]
fn every_framework_and_client_is_linked_and_nothing_else() {
    assert_linked(include_str!("systems/protocols.txt"));
}

#[test]
fn composed_routes_and_indirect_requests_are_linked() {
    assert_linked(include_str!("systems/routes.txt"));
}

#[test]
fn impact_goes_through_aliases_templates_second_names_and_accessors() {
    assert_impact(include_str!("systems/indirect.txt"));
}

#[test]
fn each_handler_has_its_own_callers_alone() {
    assert_impact(include_str!("systems/handlers.txt"));
}

#[test]
fn a_large_openapi_file_is_read() {
    let filler =
        |n| format!("  /filler{n}:\n    get:\n      summary: {}\n", "Some words. ".repeat(10));
    let paths: String = (0..2000).map(filler).collect();
    assert!(paths.len() > 300_000);
    assert_linked(&format!(
        "=== server:openapi.yaml\nopenapi: 3.1.0\npaths:\n{paths}  /pets:\n    get: {{}}\n\
         === client:a.js\nfetch('/pets'); // LINK calls GET /pets\n"
    ));
}
