//! Agents' own session files, and what they say was billed.

use std::path::Path;

use harness::Sandbox;
use serde_json::{Value, json};

use super::analyze;
use super::script::{Script, jsonl};

#[test]
fn a_request_counts_once_across_lines_forks_and_subagents() {
    let sandbox = Sandbox::new();
    let script = Script::asked("Look").reads("a").says("Seen.");
    let mut parent = script.claude_lines("parent", "p");
    let mut last_block = parent[3].clone();
    last_block["uuid"] = json!("m5");
    last_block["message"]["usage"]["output_tokens"] = json!(25);
    parent.push(last_block);
    sandbox.write("files/1-parent.jsonl", jsonl(&parent));
    sandbox.write(
        "files/1-parent/subagents/agent-a.jsonl",
        jsonl(&Script::asked("Help").says("Yes.").claude_lines("parent", "a")),
    );
    sandbox.write(
        "files/2-fork.jsonl",
        jsonl(&script.user("More").says("Here.").claude_lines("fork", "p")),
    );
    sandbox.write("files/notes.jsonl", "{\"note\": 1}\n");

    let cost = |path| sandbox.pulse(&["transcript", "cost"]).arg(sandbox.path(path)).json();
    assert_eq!(cost("files/1-parent.jsonl")["totalTokens"], 3 * 190 + 5);
    let all = cost("files");
    assert_eq!((&all["requests"], &all["listPriceEstimate"]), (&json!(4), &Value::Null));
    assert_eq!(
        all["tokens"],
        json!({"input": 400, "output": 85, "cacheRead": 120, "cacheWrite": 160})
    );
}

#[test]
fn a_subagent_that_is_repeated_in_its_parent_counts_once_with_or_without_its_file() {
    let sandbox = Sandbox::new();
    let subagent = Script::asked("Help").says("Yes.").claude_lines("s", "a");
    let mut unfinished = subagent[1].clone();
    unfinished["message"]["usage"]["output_tokens"] = json!(1);
    let mut parent = Script::asked("Look").says("Seen.").claude_lines("s", "p");
    parent.push(json!({"type": "progress", "uuid": "m9", "data": {"message": unfinished}}));
    let file = sandbox.write("files/s.jsonl", jsonl(&parent));
    let total =
        |path: &Path| sandbox.pulse(&["transcript", "cost"]).arg(path).json()["totalTokens"].take();

    assert_eq!(total(&file), 190 + 171);
    sandbox.write("files/s/subagents/agent-a.jsonl", jsonl(&subagent));
    assert_eq!([total(&file), total(&sandbox.path("files"))], [2 * 190; 2]);
    assert_eq!(analyze(&sandbox, &file)["metrics"]["total_tokens"], 2 * 190);
}

#[test]
fn cost_uses_the_price_with_the_longest_matching_model_name() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("s.jsonl", Script::asked("Look").says("Seen.").claude_file("s"));
    let price = |model, rates: [&str; 4]| {
        let flags = ["--input", "--output", "--cache-read", "--cache-write"].into_iter().zip(rates);
        sandbox.pulse(&["config", "price", model]).args(flags.flat_map(<[_; 2]>::from)).ok();
    };
    price("claude", ["1", "1", "1", "1"]);
    price("claude-opus", ["5000", "25000", "500", "6250"]);
    price("claude-opus-4", ["9", "9", "9", "9"]);

    assert_eq!(
        sandbox.pulse(&["transcript", "cost"]).arg(file).ok().stdout,
        "MODEL          REQUESTS  INPUT  OUTPUT  CACHE READ  CACHE WRITE  TOTAL\n\
         claude-opus-5  1         100    20      30          40           190\n\
         all            1         100    20      30          40           190\n\
         \n\
         $1.26 list-price estimate\n"
    );
}

#[test]
fn an_abandoned_branch_is_paid_for_but_not_analysed() {
    let sandbox = Sandbox::new();
    let stuck = Script::asked("Build it").times(3, |script, _| script.fails("make", "Error 1"));
    let mut lines =
        stuck.runs("make all", "built").says("Built.").user("Thanks").claude_lines("s", "s");
    lines[7]["parentUuid"] = json!("m1");

    let analysis = analyze(&sandbox, &sandbox.write("s.jsonl", jsonl(&lines)));
    assert_eq!((&analysis["signals"], &analysis["message_count"]), (&json!([]), &json!(5)));
    assert_eq!(
        (&analysis["metrics"]["tool_calls"], &analysis["metrics"]["requests"]),
        (&json!(1), &json!(5))
    );
}

#[test]
fn gemini_can_rewind_and_older_file_formats_are_read() {
    let sandbox = Sandbox::new();
    let said = |id: &str| json!({"id": id, "type": "user", "content": [{"text": id}]});
    let gemini = [
        json!({"sessionId": "g", "projectHash": "h"}),
        said("a"),
        said("b"),
        said("c"),
        json!({"$rewindTo": "b"}),
        said("d"),
    ];
    assert_eq!(analyze(&sandbox, &sandbox.write("g.jsonl", jsonl(&gemini)))["user_turn_count"], 2);
    let older = json!({"sessionId": "g", "projectHash": "h", "messages": [said("a"), said("b")]});
    let older = analyze(&sandbox, &sandbox.write("g.json", format!("{older:#}")));
    assert_eq!((&older["session_id"], &older["user_turn_count"]), (&json!("g"), &json!(2)));

    let line = |kind: &str, payload: Value| json!({"type": kind, "payload": payload});
    let usage = json!({"input_tokens": 100, "cached_input_tokens": 30, "output_tokens": 20});
    let counted = line(
        "event_msg",
        json!({"type": "token_count", "info": {"total_token_usage": usage, "last_token_usage": usage}}),
    );
    let codex = [
        line("session_meta", json!({"id": "c"})),
        line(
            "response_item",
            json!({"type": "message", "role": "user", "content": [{"text": "<environment_context>"}]}),
        ),
        line(
            "response_item",
            json!({"type": "function_call", "name": "shell", "call_id": "1", "arguments": r#"{"command":["bash","-lc","cargo test"]}"#}),
        ),
        line(
            "response_item",
            json!({"type": "function_call_output", "call_id": "1", "output": "Exit code: 101\nOutput:\nno"}),
        ),
        counted.clone(),
        counted,
    ];
    let analysis = analyze(&sandbox, &sandbox.write("c.jsonl", jsonl(&codex)));
    let metrics = &analysis["metrics"];
    assert_eq!(
        [&analysis["user_turn_count"], &metrics["failed_tool_calls"], &metrics["total_tokens"]],
        [0, 1, 120]
    );
}

#[test]
fn noise_and_a_half_written_line_change_nothing() {
    let sandbox = Sandbox::new();
    let clean = Script::asked("Build it")
        .times(3, |script, _| script.fails("make", "Error 1"))
        .claude_file("s");
    let noise = "\r\n\r\n{\"type\":\"from-the-future\",\"message\":7}\r\nnot json\r\n";
    let noisy = format!("\u{feff}{}{{\"type\":\"assistant\",\"mess", clean.replace('\n', noise));
    assert_eq!(
        analyze(&sandbox, &sandbox.write("noisy.jsonl", noisy)),
        analyze(&sandbox, &sandbox.write("clean.jsonl", clean))
    );

    let error =
        sandbox.pulse(&["analyze", "--file"]).arg(sandbox.write("notes.txt", "hello\n")).error();
    assert_eq!(error["code"], "invalid_input");
}
