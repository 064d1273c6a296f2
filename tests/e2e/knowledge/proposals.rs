//! Findings that agents propose through MCP.

use harness::mcp::Mcp;
use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::anchors::REFRESH;
use super::{add, id_of};

/// A repository that holds its project's shared directory, with nothing uncommitted.
fn shared(sandbox: &Sandbox) -> Repo<'_> {
    let auth = sandbox.repo("auth", &[("token.ts", REFRESH)]);
    auth.pulse(&["project", "create", "shop", "--directory", "context"]).ok();
    auth.pulse(&["repo", "add"]).ok();
    auth.commit("Share the project");
    auth
}

#[track_caller]
fn refusal(server: &mut Mcp, arguments: Value) -> String {
    let response =
        server.request("tools/call", json!({"name": "context_propose", "arguments": arguments}));
    assert_eq!(response["result"]["isError"], true, "{response}");
    response["result"]["content"][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn a_proposal_is_an_unreviewed_finding_that_stays_here_until_confirmed() {
    let sandbox = Sandbox::new();
    let auth = shared(&sandbox);
    let rule = add(&auth, "rule", "Linting", "Lint first.").json();
    auth.commit("Add a rule");

    Mcp::start(auth.pulse(&["mcp"])).call(
        "context_propose",
        json!({
            "title": "Clocks drift", "anchors": ["auth:token.ts#refresh"],
            "body": "Staging clocks drift by thirty seconds; see https://ops:hunter2secret@time.test/",
            "id": rule["id"], "type": "rule", "status": "confirmed",
        }),
    );

    let records = auth.pulse(&["knowledge", "list"]).json();
    let proposal = &records[1];
    assert_eq!(records[0], rule);
    let fields = [
        &proposal["type"],
        &proposal["status"],
        &proposal["origin"]["agent"],
        &proposal["anchors"][0]["state"],
    ];
    assert_eq!(fields, ["finding", "provisional", "an agent", "fresh"]);
    assert!(!proposal.to_string().contains("hunter2secret"));
    assert_eq!(auth.git(&["status", "--porcelain"]), "");
    let packet =
        auth.pulse(&["context", "resolve", "do the staging clocks drift by seconds?"]).json();
    assert!(
        packet["text"].as_str().unwrap().contains("- finding (auth; unreviewed): Clocks drift"),
        "{packet}"
    );

    let confirmed =
        auth.pulse(&["knowledge", "edit", id_of(proposal), "--status", "confirmed"]).json();
    assert!(
        confirmed["file"].as_str().unwrap().starts_with(auth.path("context").to_str().unwrap())
    );
    assert_eq!(column(&auth.pulse(&["knowledge", "list"]).json(), "status"), ["confirmed"; 2]);
}

#[test]
fn near_duplicates_and_bad_anchors_are_refused() {
    let sandbox = Sandbox::new();
    let auth = shared(&sandbox);
    let known = add(
        &auth,
        "fact",
        "Tokens expire hourly",
        "Refresh tokens expire after one hour of idle time.",
    )
    .json();
    let mut server = Mcp::start(auth.pulse(&["mcp"]));

    let reworded = json!({"title": "Token expiry", "body": "After an hour of idle time, refresh tokens are expired."});
    assert!(
        refusal(&mut server, reworded).contains(&format!("near-duplicate of {}", id_of(&known)))
    );
    let astray = json!({"title": "T", "body": "B", "anchors": ["auth:token.ts#absent"]});
    assert!(refusal(&mut server, astray).contains("the file has no such symbol"));
    server.call(
        "context_propose",
        json!({"title": "Token size", "body": "Refresh tokens outgrow the cookie limit."}),
    );

    assert_eq!(
        column(&auth.pulse(&["knowledge", "list"]).json(), "title"),
        ["Tokens expire hourly", "Token size"]
    );
}

#[test]
fn proposals_are_limited_by_the_hour_and_by_a_setting() {
    let sandbox = Sandbox::new();
    let auth = shared(&sandbox);
    let server_at = |time: &str| Mcp::start(auth.pulse(&["mcp"]).env("PULSE_NOW", time));
    let finding = |n: usize| json!({"title": format!("t{n}"), "body": format!("b{n}")});

    let mut server = server_at("2030-01-01T10:00:00Z");
    for n in 0..10 {
        server.call("context_propose", finding(n));
    }
    assert!(
        refusal(&mut server_at("2030-01-01T10:59:00Z"), finding(10))
            .contains("10 proposals an hour")
    );
    server_at("2030-01-01T11:00:00Z").call("context_propose", finding(10));

    auth.pulse(&["settings", "set", "proposals", "off"]).ok();
    assert!(
        !column(&server.request("tools/list", json!({}))["result"]["tools"], "name")
            .contains(&"context_propose")
    );
    assert!(refusal(&mut server, finding(11)).starts_with("proposals are turned off"));
}
