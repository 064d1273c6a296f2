//! Whatever goes wrong, the hook exits 0, says nothing false, and records the cause.

use super::*;

fn recorded(sandbox: &Sandbox) -> Vec<String> {
    let file = sandbox.pulse_home().join("integrations/faults.jsonl");
    let lines = fs::read_to_string(file).unwrap_or_default();
    lines.lines().map(|line| text(&line.parse::<Value>().unwrap()["message"]).to_owned()).collect()
}

#[test]
fn broken_input_gets_silence_and_its_cause_is_kept() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let whole = prompt(&web, "s", QUESTION);
    let secret = json!({"is_interrupt": "my secret"});
    let huge = prompt(&web, "s", &"x".repeat(17 << 20));

    for (input, cause) in [
        ("", "the hook's input is empty, or is not text"),
        (
            &whole[..30],
            "the hook's input is not JSON: EOF while parsing a string at line 1 column 30",
        ),
        (
            &event(&web, "s", "Stop", secret),
            "the hook's input has the wrong type at `is_interrupt`",
        ),
        (
            &event(&web, "s", "Dance", json!({})),
            "the hook was sent an event that it does not know: `Dance`",
        ),
        (&prompt(&web, "", QUESTION), "the hook's UserPromptSubmit event has no `session_id`"),
        (&huge, "the hook's input is over 16 MiB"),
    ] {
        assert_eq!(answer(claude_hook(&sandbox), input), Value::Null);
        assert_eq!(recorded(&sandbox).last().unwrap(), cause);
    }
    assert_eq!(answer(sandbox.pulse(&["hook"]), whole.clone()), Value::Null);
    assert_eq!(answer(sandbox.pulse(&["hook", "cursor"]), whole.clone()), Value::Null);
    let unknown_flag = answer(claude_hook(&sandbox).arg("--colour"), whole);
    assert_eq!(context_of(&unknown_flag), "");

    let faults = diagnosis(web.pulse(&[]), "claude hook fault");
    assert_eq!(faults.len(), 7);
    assert!(faults[6].starts_with("warning: the hook does not know the argument `--colour` (at "));
    let tomorrow = jiff::Timestamp::now() + jiff::SignedDuration::from_hours(25);
    let later = web.pulse(&[]).env("PULSE_NOW", tomorrow.to_string());
    assert_eq!(diagnosis(later, "claude hook fault"), [""; 0]);
}

#[test]
fn a_pasted_log_and_input_from_powershell_are_ordinary_prompts() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let log = format!("{QUESTION}\n{}", "12:00:01 ok\n".repeat(90_000));
    let units = format!("\u{feff}{}\r\n", prompt(&web, "t", QUESTION));
    let utf16 = units.encode_utf16().flat_map(u16::to_le_bytes).collect();

    for input in [prompt(&web, "s", &log).into_bytes(), utf16] {
        assert!(context_of(&answer(claude_hook(&sandbox), input)).contains(POINTER));
    }
}

#[test]
fn a_lasting_fault_is_shown_once_in_each_session() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let panicking = || claude_hook(&sandbox).env("FAILPOINTS", "hook::answer=panic(boom)");
    let notice = json!({"systemMessage": "Pulse has a problem: the hook panicked: boom. Run `pulse doctor`."});

    assert_eq!(answer(panicking(), start(&web, "s", "startup")), notice);
    assert_eq!(answer(panicking(), prompt(&web, "s", QUESTION)), Value::Null);
    assert_eq!(answer(panicking(), prompt(&web, "t", QUESTION)), notice);
    assert_eq!(recorded(&sandbox).len(), 3);
}

#[test]
fn the_hook_exits_at_its_deadline_when_work_hangs_or_input_never_ends() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    let short_deadline = || claude_hook(&sandbox).env("PULSE_HOOK_DEADLINE_MS", "1000");
    let hanging = || short_deadline().env("FAILPOINTS", "hook::answer=pause");

    assert_eq!(answer(hanging(), prompt(&web, "s", QUESTION)), Value::Null);
    let second = answer(hanging(), prompt(&web, "s", QUESTION));
    assert!(text(&second["systemMessage"]).contains("missed its deadline of 1s"));

    let mut waiting = short_deadline().spawn();
    let status = harness::wait_for("the hook to give up", || waiting.child.try_wait().unwrap());
    assert!(status.success());
    assert_eq!(recorded(&sandbox), ["the hook missed its deadline of 1s"; 3]);
}

#[test]
fn a_locked_database_does_not_stop_a_delivery() {
    let sandbox = Sandbox::new();
    let [web, _] = shop(&sandbox);
    answer(claude_hook(&sandbox), start(&web, "s", "startup"));
    let database = rusqlite::Connection::open(sandbox.pulse_home().join("state.sqlite")).unwrap();
    database.execute_batch("BEGIN EXCLUSIVE").unwrap();

    let packet = answer(claude_hook(&sandbox), prompt(&web, "s", QUESTION));

    assert!(context_of(&packet).contains(POINTER));
    assert_eq!(packet["systemMessage"], "Pulse sent 1 pointer (tokens.ts)");
    assert_eq!(recorded(&sandbox).len(), 1);
}

#[test]
fn a_missing_or_newer_home_is_reported_and_not_written_to() {
    let sandbox = Sandbox::new();
    let early = sandbox.repo("early", &[]);
    let missing = answer(claude_hook(&sandbox), start(&early, "s", "startup"));
    assert!(text(&missing["systemMessage"]).contains("there is no home at"));
    assert!(!sandbox.pulse_home().exists());

    let [web, _] = shop(&sandbox);
    let registry = sandbox.pulse_home().join("registry.json");
    let mut newer = read_json(&registry);
    newer["version"] = json!(99);
    fs::write(&registry, newer.to_string()).unwrap();
    let before = tree(&sandbox.pulse_home());

    let first = answer(claude_hook(&sandbox), prompt(&web, "t", QUESTION));
    assert!(text(&first["systemMessage"]).contains("written by a newer Pulse"));
    assert_eq!(answer(claude_hook(&sandbox), prompt(&web, "t", QUESTION)), Value::Null);
    assert_eq!(answer(claude_hook(&sandbox), "{"), Value::Null);
    assert_eq!(tree(&sandbox.pulse_home()), before);
}
