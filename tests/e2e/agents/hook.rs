//! What `pulse hook` says, and when it says nothing.

use harness::{column, wait_until};

use super::*;

#[test]
fn nothing_is_sent_twice_until_the_model_has_lost_it() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let hook = |input| answer(claude_hook(&sandbox), input);

    let map = hook(start(&web, "s", "startup"));
    let text = web.pulse(&["context", "map"]).json()["text"].take();
    let output = json!({"hookEventName": "SessionStart", "additionalContext": text});
    assert_eq!(map, json!({"hookSpecificOutput": output}));
    let packet = hook(prompt(&web, "s", QUESTION));
    assert!(context_of(&packet).contains(POINTER), "{packet}");

    assert_eq!(hook(prompt(&web, "s", QUESTION)), Value::Null);
    assert_eq!(hook(start(&web, "s", "resume")), Value::Null);
    assert_eq!(hook(prompt(&web, "s", QUESTION)), Value::Null);
    for source in ["compact", "clear"] {
        assert_eq!(hook(start(&web, "s", source)), map);
        assert_eq!(hook(prompt(&web, "s", QUESTION)), packet);
    }

    let subagent = hook(event(&web, "s", "SubagentStart", json!({"agent_id": "a1"})));
    assert_eq!(context_of(&subagent), context_of(&map));
    assert_eq!(subagent["hookSpecificOutput"]["hookEventName"], "SubagentStart");
    assert_eq!(hook(prompt(&web, "s", QUESTION)), Value::Null);
}

#[test]
fn a_fork_is_not_sent_what_its_transcript_has_since_the_last_compaction() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let hook = |input| answer(claude_hook(&sandbox), input);
    let line = |answer: &Value| json!({"attachment": {"type": "hook_additional_context", "content": [context_of(answer)]}});
    let map = hook(start(&web, "parent", "startup"));
    let packet = hook(prompt(&web, "parent", QUESTION));
    let boundary = json!({"type": "system", "subtype": "compact_boundary"});

    for (fork, lines, expected) in [
        ("whole", format!("{}\n{}\n", line(&map), line(&packet)), &Value::Null),
        ("compacted", format!("{}\n{boundary}\n{}\n{{cut", line(&packet), line(&map)), &packet),
    ] {
        let fields = json!({"source": "fork", "transcript_path": sandbox.write(fork, lines)});
        assert_eq!(hook(event(&web, fork, "SessionStart", fields)), Value::Null);
        assert_eq!(&hook(prompt(&web, fork, QUESTION)), expected);
    }
}

#[test]
fn a_fork_without_a_transcript_inherits_only_from_an_unambiguous_parent() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let packet = answer(claude_hook(&sandbox), prompt(&web, "parent", QUESTION));
    let delivery = json!({"type": "hook_additional_context", "content": [context_of(&packet)]});
    let usage = json!({"usage": {"input_tokens": 70, "output_tokens": 7}});
    let response =
        json!({"type": "assistant", "timestamp": "2020-01-01T12:00:00Z", "message": usage});
    let transcript = format!("{}\n{response}\n", json!({"attachment": delivery}));
    sandbox.write("sessions/parent.jsonl", &transcript);

    let is_told_again = |fork: &str, seconds: u32, tokens: u32| {
        let fields = json!({
            "source": "fork",
            "transcript_path": sandbox.path("sessions/unwritten.jsonl"),
            "seconds_since_last_response": seconds,
            "context_tokens": tokens,
        });
        let hook = || claude_hook(&sandbox).env("PULSE_NOW", "2020-01-01T12:05:00Z");
        answer(hook(), event(&web, fork, "SessionStart", fields));
        context_of(&answer(hook(), prompt(&web, fork, QUESTION))).contains(POINTER)
    };
    assert!(!is_told_again("child", 300, 77));
    assert!(is_told_again("later", 100, 77));
    assert!(is_told_again("longer", 300, 78));
    sandbox.write("sessions/twin.jsonl", transcript);
    assert!(is_told_again("either", 300, 77));
}

#[test]
fn machine_prompts_other_folders_and_a_paused_pulse_get_silence() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let stranger = sandbox.repo("stranger", &[]);
    let hook = |input| answer(claude_hook(&sandbox), input);

    let notification = format!("<task-notification>\n{QUESTION}\n</task-notification>");
    assert_eq!(hook(prompt(&web, "s", &notification)), Value::Null);
    assert_eq!(hook(start(&stranger, "s", "startup")), Value::Null);
    let disabled = claude_hook(&sandbox).env("PULSE_DISABLE", "1");
    assert_eq!(answer(disabled, prompt(&web, "s", QUESTION)), Value::Null);
    assert_eq!(sandbox.pulse(&["pause"]).json(), json!({"paused": true}));
    assert_eq!(hook(prompt(&web, "s", QUESTION)), Value::Null);

    sandbox.pulse(&["resume"]).ok();
    assert!(context_of(&hook(prompt(&web, "s", QUESTION))).contains(POINTER));
    let chosen = claude_hook(&sandbox).args(["--project", "shop"]);
    assert!(context_of(&answer(chosen, start(&stranger, "t", "startup"))).contains(MAP));
}

#[test]
fn under_both_scopes_exactly_one_hook_answers() {
    let sandbox = Sandbox::new();
    let [web, api] = shop(&sandbox);
    web.pulse(&["integration", "install", "claude"]).ok();
    web.pulse(&["integration", "install", "claude", "--scope", "user"]).ok();
    let user = || installed_hook(&sandbox, &sandbox.path("home/.claude/settings.json"));
    let local = || installed_hook(&sandbox, &web.path(".claude/settings.local.json"));
    let worktree = web.worktree(sandbox.path("feature"), "feature");

    for repo in [&web, &worktree] {
        assert_eq!(answer(user(), start(repo, "s", "startup")), Value::Null);
        assert!(context_of(&answer(local(), start(repo, "s", "startup"))).contains(MAP));
    }
    assert!(context_of(&answer(user(), start(&api, "t", "startup"))).contains(MAP));
    // Claude Code reads the settings of the folder it started in, not of its current one.
    let visiting = user().env("CLAUDE_PROJECT_DIR", &api.root);
    assert!(context_of(&answer(visiting, start(&web, "u", "startup"))).contains(MAP));
}

#[test]
fn the_end_of_a_turn_refreshes_the_index() {
    let sandbox = Sandbox::new();
    let [web, api] = shop(&sandbox);
    sandbox.pulse(&["config", "set", "autoIndex", "true"]).ok();
    api.write("src/coupons.ts", "export function redeemCouponCode() {}\n");

    assert_eq!(answer(claude_hook(&sandbox), event(&web, "s", "Stop", json!({}))), Value::Null);

    wait_until("the new file to be indexed", || {
        let map = web.pulse(&["context", "map"]).json();
        text(&map["text"]).contains("files: 3")
    });
}

#[test]
fn a_session_is_active_until_it_ends() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let states = || {
        column(&sandbox.pulse(&["overview"]).json()["projects"][0]["sessions"], "state").join(" ")
    };

    answer(claude_hook(&sandbox), start(&web, "s", "startup"));
    assert_eq!(states(), "active");
    answer(claude_hook(&sandbox), event(&web, "s", "SessionEnd", json!({"reason": "other"})));
    assert_eq!(states(), "ended");
}

#[test]
fn output_stays_under_the_cap_and_doctor_says_that_it_was_cut() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let purpose = "😀 tokens ".repeat(150);
    for name in ["a", "b", "c", "d", "e", "f", "g", "h"] {
        let flags = ["--project", "shop", "--mandatory", "--purpose", &purpose];
        sandbox.repo(name, &[]).pulse(&["repo", "add", "."]).args(flags).ok();
    }

    let map = answer(claude_hook(&sandbox), start(&web, "s", "startup"));
    assert!((5_000..=10_000).contains(&context_of(&map).encode_utf16().count()), "{map}");
    // Pi gets the map and the packet in one answer, so one cap covers both.
    let fields = json!({"source": "startup", "prompt": QUESTION});
    let both =
        answer(sandbox.pulse(&["hook", "pi"]), event(&web, "s", "before_agent_start", fields));
    assert!(text(&both["context"]).len() <= 10_000);

    let warning =
        "warning: the session map is over Claude Code's cap of 10000 bytes, and is cut to it";
    assert_eq!(diagnosis(web.pulse(&[]), "shop context cap"), [warning]);
}

#[test]
fn gemini_is_told_everything_again_after_a_compression_that_was_asked_for() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let hook =
        |name, fields| answer(sandbox.pulse(&["hook", "gemini"]), event(&web, "s", name, fields));
    let map = hook("SessionStart", json!({"source": "startup"}));
    let behind_map =
        |text| json!({"prompt": format!("<hook_context>{QUESTION}</hook_context>\n\n{text}")});

    assert_eq!(hook("BeforeAgent", behind_map("thanks")), Value::Null);
    let packet = hook("BeforeAgent", behind_map(QUESTION));
    assert!(context_of(&packet).contains(POINTER));
    hook("PreCompress", json!({"trigger": "auto"}));
    assert_eq!(hook("BeforeAgent", json!({"prompt": QUESTION})), Value::Null);

    hook("PreCompress", json!({"trigger": "manual"}));
    let again = hook("BeforeAgent", json!({"prompt": QUESTION}));
    assert_eq!(context_of(&again), format!("{}\n{}", context_of(&map), context_of(&packet)));
}
