//! Which knowledge records reach an agent, and which do not.

use harness::fixtures::system::shop;
use harness::mcp::{Mcp, stateless_request};
use harness::{Repo, Sandbox, column};
use serde_json::json;

use super::anchors::{REFRESH, REVOKE, anchored};
use super::{add, hook, id_of};

const ABOUT_REFRESH: &str = "why does `refresh` sign the token for an hour?";

/// Indexes now, and never in the background, so that a test decides what the index has seen.
fn index_once(repo: &Repo) {
    repo.pulse(&["config", "set", "autoIndex", "false"]).ok();
    repo.pulse(&["index"]).ok();
}

fn packet(repo: &Repo, runtime: &str, session: &str, prompt: &str) -> String {
    hook(
        repo,
        runtime,
        json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt}),
    )
}

/// The line that introduces the record about clocks, without its id.
fn label(packet: &str) -> Option<&str> {
    packet.lines().find(|line| line.contains("Clocks drift"))?.split(" [").next()
}

#[test]
fn a_record_is_searchable_at_once_and_a_hand_edit_after_the_next_index() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[("a.py", "x = 1\n")]);
    shop(&sandbox, &[&api]);
    index_once(&api);
    let found = |query: &str| {
        column(&api.pulse(&["context", "search", query]).json()["results"], "id").concat()
    };

    let record = add(&api, "fact", "Backups", "They run on zanzibar.").json();
    assert_eq!(found("zanzibar"), id_of(&record));

    let file = record["file"].as_str().unwrap();
    std::fs::write(file, std::fs::read_to_string(file).unwrap().replace("zanzibar", "quito"))
        .unwrap();
    api.pulse(&["index"]).ok();
    assert_eq!([found("zanzibar"), found("quito")], ["", id_of(&record)]);

    api.pulse(&["knowledge", "edit", id_of(&record), "--status", "superseded"]).ok();
    assert_eq!(found("quito"), "");
}

#[test]
fn an_anchored_record_comes_with_its_code_and_says_when_that_changed() {
    let sandbox = Sandbox::new();
    let (auth, _) = anchored(&sandbox);
    auth.write(
        "src/mail.ts",
        "export function sendInvoiceMail(customer) {\n  return smtp.post(customer);\n}\n",
    );
    index_once(&auth);
    let label_in =
        |session, prompt| label(&packet(&auth, "claude", session, prompt)).map(str::to_owned);
    let fresh = Some("- fact (auth): Clocks drift".to_owned());

    assert_eq!(label_in("other", "what does sendInvoiceMail post to the customer?"), None);
    assert_eq!(label_in("one", ABOUT_REFRESH), fresh);
    assert_eq!(label_in("one", ABOUT_REFRESH), None);

    // Not indexed again: the hook sees this by itself, and tells the same session.
    auth.write("src/token.ts", format!("{}\n{REVOKE}", REFRESH.replace("3600", "60")));
    let changed =
        "- fact (auth; may be out of date: auth:src/token.ts#refresh changed): Clocks drift";
    assert_eq!(label_in("one", ABOUT_REFRESH).as_deref(), Some(changed));

    auth.write("src/token.ts", format!("{REVOKE}\n{}", REFRESH.replace('\'', "\"")));
    std::fs::rename(auth.path("src/token.ts"), auth.path("src/jwt.ts")).unwrap();
    auth.commit("Reformat and rename");
    auth.pulse(&["index"]).ok();
    assert_eq!(label_in("two", ABOUT_REFRESH), fresh);
}

#[test]
fn an_agent_is_not_sent_the_instructions_that_it_loads_itself() {
    let sandbox = Sandbox::new();
    let instructions =
        "# Migrations\n\nAlways run zebra_migrate before seeding the staging database.\n";
    let api =
        sandbox.repo("api", &[("CLAUDE.md", "@docs/team.md\n"), ("docs/team.md", instructions)]);
    shop(&sandbox, &[&api]);
    for kind in ["fact", "rule"] {
        api.pulse(&["knowledge", "import", "docs/team.md", "--type", kind]).ok();
    }
    index_once(&api);
    let prompt = "do I run zebra_migrate before seeding the staging database?";
    let rules_for = |client: &str| {
        let mut request = stateless_request("tools/call", json!({"name": "context_rules"}));
        request["params"]["_meta"]["io.modelcontextprotocol/clientInfo"] =
            json!({"name": client, "version": "1"});
        let Mcp(mut server) = Mcp::start(api.pulse(&["mcp"]));
        server.write_line(&request.to_string());
        server.read_line()
    };

    assert_eq!(packet(&api, "claude", "one", prompt), "");
    let for_codex = packet(&api, "codex", "two", prompt);
    for part in ["Always run zebra_migrate", "docs/team.md", "1 rule applies"] {
        assert!(for_codex.contains(part), "{part:?} is not in {for_codex}");
    }
    assert!(rules_for("claude-code").contains("As in docs/team.md, which is loaded already."));
    assert!(rules_for("codex-mcp-client").contains("Always run zebra_migrate"));
}
