//! `pulse context now`: printed, copied to the clipboard and served over MCP.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use harness::Sandbox;
use serde_json::{Value, json};

use super::{Clocked, Shop, capture};

/// A clipboard program that keeps what it is given in the returned file.
fn clipboard(sandbox: &Sandbox, name: &str) -> std::path::PathBuf {
    let program = sandbox.write(&format!("bin/{name}"), "#!/bin/sh\ncat > \"$0.held\"\n");
    harness::set_mode(&program, 0o755);
    program.with_added_extension("held")
}

#[test]
fn context_now_shows_all_work_in_progress_and_the_mcp_tool_agrees() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let note = [
        "knowledge",
        "add",
        "--type",
        "fact",
        "--title",
        "Country codes are lower case",
        "--body",
        "Callers pass nl, not NL.",
    ];
    shop.tax.pulse(&note).args(["--anchor", "tax:rates.js"]).ok();
    shop.web.git(&["switch", "-qc", "checkout-page"]);
    shop.web.write("notes.md", "# To do\n");
    shop.web.pulse(&["activity", "focus", "src/login.js"]).at_minute(0).ok();
    let trace = "TypeError: no ``` percent\n    at withTax (../tax/rates.js:4:3)\n";
    capture(&shop.web, &["sh", "-c", "cat; exit 1"]).stdin(trace).at_minute(0).fails();

    let text = shop.web.pulse(&["context", "now"]).at_minute(20).ok().stdout;

    let hash = shop.web.git(&["rev-parse", "--short", "HEAD"]);
    // The source section depends on ranking, so it is left out of the snapshot.
    let (situation, source) = text.split_once("## Source").unwrap();
    insta::assert_snapshot!(sandbox.portable(situation).replace(&hash, "[hash]"), @r#"
    # Work in progress

    - Project: shop
    - Repository: web
    - Type: JavaScript, Node
    - Branch: checkout-page
    - Open in the editor: web: src/login.js

    ## Failing

    `sh -c 'cat; exit 1'` exited with status 1 in web ([sandbox]/code/web) 20 minutes ago.

    ````
    Its output ends:
    TypeError: no ``` percent
        at withTax (../tax/rates.js:4:3)
    ````

    - at tax: [sandbox]/code/tax/rates.js:4 withTax

    ## Files in play

    - tax: rates.js (heat 0.73)
    - web: src/login.js (heat 0.05)

    ## Uncommitted changes

    - ?? notes.md

    ## Recent commits

    - [hash] Start
    "#);
    assert!(source.find("RATES[country]").unwrap() < source.find("expireLoginSession").unwrap());
    assert!(source.ends_with("Country codes are lower case\n\n> Callers pass nl, not NL.\n"));

    let mut server = shop.web.pulse(&["mcp"]).at_minute(20).spawn();
    let mut ask = |method: &str, params: Value| {
        server.write_line(
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
        );
        serde_json::from_str::<Value>(&server.read_line()).unwrap()["result"].take()
    };
    let client = json!({"name": "test", "version": "1"});
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
    );
    assert_eq!(
        ask("tools/call", json!({"name": "context_now", "arguments": {}}))["content"][0]["text"],
        text
    );
}

#[test]
fn it_works_with_no_activity_and_no_commits() {
    let sandbox = Sandbox::new();
    let api = sandbox.repo("api", &[]);
    sandbox.project("shop", &[&api]);

    let now = api.pulse(&["context", "now"]).json();

    let facts = ["repo", "branch", "failures", "files", "commits"].map(|key| &now[key]);
    assert_eq!(json!(facts), json!(["api", "main", [], [], []]));
}

#[test]
fn the_bare_command_copies_only_on_a_terminal() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let held = clipboard(&sandbox, "wl-copy");
    let bare = || shop.web.pulse(&["context"]).env("WAYLAND_DISPLAY", "none");

    let text = bare().ok().stdout;
    assert!(!held.exists());

    bare().in_terminal().expect("Copied to the clipboard");
    assert_eq!(fs::read_to_string(held).unwrap(), text);
}

#[test]
fn wsl_gets_utf16_and_ssh_gets_an_escape_sequence() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let held = clipboard(&sandbox, "clip.exe");
    let copy = || shop.web.pulse(&["context", "now", "--copy"]).env("WSL_DISTRO_NAME", "Debian");

    let text = copy().ok().stdout;
    assert_eq!(
        fs::read(held).unwrap(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    );

    let mut terminal = copy().env("SSH_TTY", "/dev/pts/0").in_terminal();
    terminal.finish();
    let encoded = BASE64_STANDARD.encode(text);
    assert!(terminal.raw().contains(&format!("\x1b]52;c;{encoded}\x07")));
}
