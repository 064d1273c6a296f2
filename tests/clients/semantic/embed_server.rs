use std::sync::atomic::{AtomicUsize, Ordering};

use harness::{Process, Signal, wait_until};
use serde_json::{Value, json};

use super::*;

/// What a new session's hook injects for `prompt`.
fn hook(repo: &Repo, prompt: &str) -> String {
    static SESSIONS: AtomicUsize = AtomicUsize::new(0);
    let event = json!({
        "hook_event_name": "UserPromptSubmit",
        "session_id": SESSIONS.fetch_add(1, Ordering::Relaxed).to_string(),
        "cwd": repo.root,
        "prompt": prompt,
    });
    let output = repo.pulse(&["hook", "claude"]).stdin(event.to_string()).ok();
    if output.stdout.is_empty() {
        return String::new();
    }
    output.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap().to_owned()
}

fn wait_for_the_note(repo: &Repo) {
    wait_until("a hook to find the note", || hook(repo, PARAPHRASE).contains(NOTES[0].1));
}

fn request(server: &mut Process, method: &str, params: Value) -> Value {
    let request = json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params});
    server.write_line(&request.to_string());
    serde_json::from_str::<Value>(&server.read_line()).unwrap()["result"].take()
}

#[test]
fn a_hook_finds_a_paraphrased_note_while_any_mcp_server_has_the_model_loaded() {
    let sandbox = tools::sandbox();
    let repo = embedded_shop(&sandbox);
    assert_eq!(hook(&repo, PARAPHRASE), "");

    let first = repo.pulse(&["mcp"]).spawn();
    wait_for_the_note(&repo);
    assert_eq!(hook(&repo, "write a haiku about autumn"), "");

    let second = repo.pulse(&["mcp"]).spawn();
    first.signal(Signal::KILL);
    first.finish();
    wait_for_the_note(&repo);

    second.signal(Signal::STOP);
    assert!(hook(&repo, "where is `invoice_total` defined").contains("invoice.py:1"));
    second.signal(Signal::CONT);
    assert_eq!(second.finish().status, Some(0));
    assert_eq!(hook(&repo, PARAPHRASE), "");
}

#[test]
fn a_server_that_started_before_setup_searches_by_meaning_and_embeds_for_hooks() {
    let sandbox = tools::sandbox();
    let repo = shop(&sandbox);
    let mut server = repo.pulse(&["mcp"]).spawn();
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    request(&mut server, "initialize", hello);
    server.write_line(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
    let mut search = || {
        let call = json!({"name": "context_search", "arguments": {"query": PARAPHRASE}});
        request(&mut server, "tools/call", call)["content"][0]["text"].to_string()
    };
    let by_words = search();
    assert!(
        by_words.contains("pulse semantic setup") && !by_words.contains(NOTES[0].0),
        "{by_words}"
    );

    link_model(&sandbox);
    repo.pulse(&["index"]).ok();
    let by_meaning = search();
    assert!(by_meaning.contains(NOTES[0].0) && !by_meaning.contains("setup"), "{by_meaning}");
    wait_for_the_note(&repo);
}

#[test]
fn a_server_whose_client_leaves_while_the_model_loads_ends_cleanly() {
    let sandbox = tools::sandbox();
    let repo = embedded_shop(&sandbox);
    for delay in [0, 20, 60, 150, 400] {
        let server = repo.pulse(&["mcp"]).spawn();
        std::thread::sleep(std::time::Duration::from_millis(delay));
        let output = server.finish();
        assert_eq!((output.status, output.stderr.as_str()), (Some(0), ""), "after {delay} ms");
    }
}
