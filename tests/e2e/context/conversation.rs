//! Context that follows the conversation.

use harness::fixtures::context::{ABOUT_INVOICES, ABOUT_TOKENS, Shop, normalise};
use harness::{Repo, Sandbox};
use insta::assert_snapshot;
use serde_json::{Value, json};

/// One Claude Code session in `repo`.
struct Agent<'a> {
    repo: &'a Repo<'a>,
    session: &'a str,
}

impl Agent<'_> {
    fn reply(&self, mut event: Value) -> Value {
        event["session_id"] = self.session.into();
        event["cwd"] = json!(self.repo.root);
        event["transcript_path"] = json!(self.repo.root.with_extension("jsonl"));
        let output = self.repo.pulse(&["hook", "claude"]).stdin(event.to_string()).ok();
        serde_json::from_str(&output.stdout).unwrap_or_default()
    }

    fn context(&self, event: Value) -> String {
        let reply = self.reply(event);
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    fn prompt(&self, prompt: &str) -> String {
        self.context(json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}))
    }

    /// The names of the files that the packet for `prompt` points at.
    fn pointers(&self, prompt: &str) -> Vec<String> {
        let pointer = regex::Regex::new(r"(?m)^- (\S+): \S*?([^/\\ ]+):\d.*\]$").unwrap();
        pointer
            .captures_iter(&self.prompt(prompt))
            .map(|it| format!("{}:{}", &it[1], &it[2]))
            .collect()
    }

    fn used(&self, tool: &str, input: Value) -> String {
        self.context(
            json!({"hook_event_name": "PostToolUse", "tool_name": tool, "tool_input": input}),
        )
    }

    fn read(&self, repo: &Repo, path: &str) -> String {
        self.used("Read", json!({"file_path": repo.path(path)}))
    }

    fn edited(&self, repo: &Repo, path: &str) -> String {
        self.used(
            "Edit",
            json!({"file_path": repo.path(path), "old_string": "a", "new_string": "b"}),
        )
    }
}

fn anchor_a_record(shop: &Shop) {
    let add = ["knowledge", "add", "--type", "decision", "--anchor", "src/tokens.ts"];
    shop.auth.pulse(&add).args(["--title", "Never cache these", "--body", "Auditors say so."]).ok();
}

#[test]
fn a_file_that_the_agent_has_is_never_pointed_at_and_only_its_path_is_stored() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let agent = |session| Agent { repo: &shop.auth, session };

    agent("read").read(&shop.auth, "src/tokens.ts");
    agent("shell").used("Bash", json!({"command": "sed -n 1,9p src/tokens.ts # marmalade"}));

    assert_eq!(agent("read").prompt(ABOUT_TOKENS), "");
    assert_eq!(agent("shell").prompt(ABOUT_TOKENS), "");
    assert_eq!(agent("cold").pointers(ABOUT_TOKENS), ["auth:tokens.ts"]);
    for file in ["state.sqlite", "state.sqlite-wal"] {
        let bytes = std::fs::read(sandbox.pulse_home().join(file)).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains("marmalade"));
    }
}

#[test]
fn the_session_file_tells_of_reads_that_no_hook_reported() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let input = json!({"file_path": shop.auth.path("src/tokens.ts")});
    let call = json!({"type": "tool_use", "id": "1", "name": "Read", "input": input});
    let line = json!({"type": "assistant", "uuid": "a", "message": {"content": [call]}});
    sandbox.write("code/web.jsonl", format!("{line}\n"));

    assert_eq!(Agent { repo: &shop.web, session: "s" }.prompt(ABOUT_TOKENS), "");
}

#[test]
fn a_follow_up_gets_nothing_and_a_new_subject_one_pointer() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let agent = Agent { repo: &shop.web, session: "s" };
    agent.edited(&shop.auth, "src/tokens.ts");

    for follow_up in ["yes, do that", "why does it throw?", "make the error mention the token"] {
        assert_eq!(agent.prompt(follow_up), "", "{follow_up}");
    }
    assert_eq!(agent.pointers(ABOUT_INVOICES), ["billing:invoices.py"]);
}

#[test]
fn chores_preambles_and_a_commands_name_drive_no_search() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let preamble =
        format!("<system_instruction>\n{}</system_instruction>\n", ABOUT_TOKENS.repeat(80));

    for (prompt, expected) in [
        ("commit the invoice total and tax fix".to_owned(), &[][..]),
        ("/calculate-invoice-total".to_owned(), &[]),
        (format!("/rotate-refresh-token {ABOUT_INVOICES}"), &["billing:invoices.py"]),
        (format!("{preamble}thanks"), &[]),
        (format!("{preamble}{ABOUT_INVOICES}"), &["billing:invoices.py"]),
    ] {
        let agent = Agent { repo: &shop.web, session: &prompt.len().to_string() };
        assert_eq!(agent.pointers(&prompt), expected, "{prompt}");
    }
}

#[test]
fn a_prompt_in_another_language_gets_what_the_english_one_gets() {
    let sandbox = Sandbox::new();
    let machine =
        "class ParcelStateMachine:\n    def apply(self, transition):\n        return transition\n";
    let texts =
        "TITLE = 'est-ce que la page des colis est prête'\nOTHER = 'wo ist die Seite der Pakete'\n";
    let repo = sandbox.repo("depot", &[("parcel_state_machine.py", machine), ("texts.py", texts)]);
    sandbox.project("depot", &[&repo]);

    for prompt in [
        "where does the parcel state machine get its transitions?",
        "où est-ce que la state machine des colis reçoit ses transitions ?",
        "wo bekommt die State Machine der Pakete ihre Übergänge?",
        "где state machine посылок получает свои переходы?",
    ] {
        let pointers = Agent { repo: &repo, session: prompt }.pointers(prompt);
        assert_eq!(pointers, ["depot:parcel_state_machine.py"], "{prompt}");
    }
}

#[test]
fn a_test_for_it_is_the_test_of_the_file_just_edited() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo(
        "auth",
        &[
            ("api/invite.go", "package api\n\nfunc Invite() {}\n"),
            ("api/invite_test.go", "package api\n\nfunc TestInvite(t *testing.T) {}\n"),
            ("api/signup.go", "package api\n\nfunc Signup() {}\n"),
            (
                "api/signup_test.go",
                "package api\n\n// add a test\nfunc TestSignup(t *testing.T) {}\n",
            ),
        ],
    );
    sandbox.project("auth", &[&repo]);
    let agent = Agent { repo: &repo, session: "s" };
    agent.edited(&repo, "api/invite.go");
    agent.read(&repo, "api/signup.go");

    assert_eq!(agent.pointers("now add a test for it"), ["auth:invite_test.go"]);
}

#[test]
fn the_same_in_another_sdk_is_the_counterpart_there() {
    let sandbox = Sandbox::new();
    let python = sandbox.repo(
        "acme-python",
        &[("acme/admin_api.py", "def invite_user_by_email(email):\n    pass\n")],
    );
    let sdk = |name, ending: &str, admin, other| {
        let paths = ["AdminClient", "Storage"].map(|file| format!("src/{file}.{ending}"));
        sandbox.repo(name, &[(&paths[0], admin), (&paths[1], other)])
    };
    let js =
        sdk("acme-js", "ts", "export function inviteUserByEmail() {}\n", "export const sdk = 1;\n");
    let go = sdk("acme-go", "go", "package a\n\nfunc InviteUserByEmail() {}\n", "package a\n");
    sandbox.project("acme", &[&python, &js, &go]);
    let agent = Agent { repo: &python, session: "s" };
    agent.edited(&python, "acme/admin_api.py");

    assert_eq!(agent.pointers("same in the js sdk"), ["acme-js:AdminClient.ts"]);
    assert_eq!(agent.pointers("port it to Go too"), ["acme-go:AdminClient.go"]);
}

#[test]
fn a_subagents_task_gets_its_own_packet_and_no_permission() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let agent = Agent { repo: &shop.auth, session: "s" };
    agent.read(&shop.auth, "src/tokens.ts");
    let delegate = |task: &str| {
        let input = json!({"description": "Look", "prompt": task});
        agent.reply(
            json!({"hook_event_name": "PreToolUse", "tool_name": "Agent", "tool_input": input}),
        )
    };

    let output = delegate(ABOUT_TOKENS)["hookSpecificOutput"].take();

    assert_eq!(
        Vec::from_iter(output.as_object().unwrap().keys()),
        ["hookEventName", "updatedInput"]
    );
    assert_eq!(output["updatedInput"]["description"], "Look");
    assert_snapshot!(normalise(&sandbox, output["updatedInput"]["prompt"].as_str().unwrap()), @r"
    why does rotateRefreshToken throw when the refresh token expired?

    <pulse-context>
    Places that may matter:
    - auth: src/tokens.ts:3-9 rotateRefreshToken [id]
    </pulse-context>
    ");
    assert_eq!(delegate("Say hello"), Value::Null);
}

#[test]
fn reading_a_file_brings_its_records_once_and_other_files_nothing() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    anchor_a_record(&shop);
    let agent = Agent { repo: &shop.web, session: "s" };

    assert_eq!(agent.read(&shop.billing, "invoices.py"), "");
    assert_eq!(agent.used("Grep", json!({"pattern": "rotateRefreshToken"})), "");
    assert_snapshot!(normalise(&sandbox, &agent.read(&shop.auth, "src/tokens.ts")), @r"
    <pulse-context>
    Team knowledge that may bear on this:
    - decision (auth): Never cache these [id]
      Auditors say so.
    </pulse-context>
    ");
    assert_eq!(agent.edited(&shop.auth, "src/tokens.ts"), "");
}

#[test]
fn a_compaction_gives_back_the_edited_files_and_their_knowledge() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    anchor_a_record(&shop);
    let agent = Agent { repo: &shop.auth, session: "s" };
    agent.edited(&shop.auth, "src/tokens.ts");
    agent.read(&shop.billing, "invoices.py");
    let start =
        |source| agent.context(json!({"hook_event_name": "SessionStart", "source": source}));

    let restored = start("compact");

    assert_snapshot!(normalise(&sandbox, restored.split_once("</pulse-context>\n").unwrap().1), @r"
    <pulse-context>
    Files that were being edited before the compaction:
    - auth: src/tokens.ts
    Team knowledge that may bear on this:
    - decision (auth): Never cache these [id]
      Auditors say so.
    </pulse-context>
    ");
    assert_eq!(agent.pointers(ABOUT_INVOICES), ["billing:invoices.py"]);
    agent.edited(&shop.auth, "src/tokens.ts");
    assert!(!start("clear").contains("being edited"));
}

#[test]
fn the_person_sees_one_line_for_a_delivery_until_they_turn_it_off() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let line = |session, prompt| {
        let event = json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt});
        Agent { repo: &shop.web, session }.reply(event)["systemMessage"].clone()
    };

    assert_eq!(line("a", ABOUT_TOKENS), "Pulse sent 1 pointer (tokens.ts)");
    assert_eq!(line("a", "thanks"), Value::Null);
    shop.set("deliveryNotice", "false");
    assert_eq!(line("b", ABOUT_TOKENS), Value::Null);
}

#[test]
fn explain_shows_the_chance_that_a_pointer_is_used() {
    let sandbox = Sandbox::new();
    let packet = Shop::new(&sandbox).resolve(ABOUT_TOKENS);
    let chance = &packet["items"][0]["chance"];
    assert!((0.0..1.0).contains(&chance["value"].as_f64().unwrap()), "{chance}");
    assert!(chance["reasons"].to_string().contains("share of best +"), "{chance}");
}
