use harness::fixtures::context::{INVOICES, Shop};
use harness::{Sandbox, column};
use insta::assert_snapshot;
use serde_json::json;

#[test]
fn a_plain_folder_is_searched_with_no_registration_and_no_git() {
    let sandbox = Sandbox::new();
    sandbox.write("code/plain/lib/invoices.py", INVOICES);
    let search = |words| sandbox.pulse(&["search", words, "--path", "plain"]).env("PATH", "");

    assert_snapshot!(search("invoice total with tax").ok().stdout, @r#"
    plain/lib/invoices.py:1  calculate_invoice_total  plain
        1 │ def calculate_invoice_total(lines, tax_rate):
        2 │     """Adds up the invoice lines, and applies the tax rate."""
        3 │     subtotal = sum(line.price * line.quantity for line in lines)
        4 │     return round(subtotal * (1 + tax_rate), 2)
    "#);

    sandbox.write("code/plain/lib/refunds.py", "def issue_refund(order):\n    pass\n");
    assert_eq!(column(&search("issue a refund").json()["results"], "path"), ["lib/refunds.py"]);
    let standing_in_it =
        sandbox.pulse(&["search", "issue", "refund"]).cwd(sandbox.path("code/plain"));
    assert_eq!(standing_in_it.json()["results"][0]["title"], "issue_refund");
}

#[test]
fn the_home_folder_is_never_indexed_by_accident() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.pulse(&["search", "anything"]).cwd(sandbox.home()).error()["code"],
        "no_project"
    );
}

#[test]
fn other_repositories_are_searched_unless_one_is_named() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let search = ["context", "search", "invoice total", "--no-semantic"];

    let found = shop.web.pulse(&search).json();
    let hit = &found["results"][0];
    assert_eq!((&found["mode"], &found["warnings"]), (&json!("lexical"), &json!([])));
    assert_eq!(
        ["kind", "repo", "path", "startLine", "title", "stale"].map(|field| &hit[field]),
        json!(["source", "billing", "invoices.py", 1, "calculate_invoice_total", false])
            .as_array()
            .unwrap()
            .iter()
            .collect::<Vec<_>>()[..]
    );
    assert_eq!(shop.web.pulse(&search).args(["--only-repo", "auth"]).json()["results"], json!([]));
    assert_eq!(
        shop.web.pulse(&search).args(["--only-repo", "nope"]).error()["code"],
        "invalid_input"
    );
}

#[test]
fn bad_requests_name_their_field() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    for (arguments, field) in [
        (&["search", " "][..], "query"),
        (&["search", "tax", "--limit", "0"], "limit"),
        (&["search", "tax", "--path", "nowhere"], "path"),
        (&["context", "resolve", ""], "prompt"),
        (&["context", "get", "../../../etc/passwd"], "id"),
    ] {
        assert_eq!(shop.web.pulse(arguments).error()["details"], json!([field]), "{arguments:?}");
    }
    assert_eq!(shop.web.pulse(&["search", "tax", "--nonsense"]).error()["code"], "usage");
    let too_long = shop.web.pulse(&["search", "-"]).stdin(vec![b'a'; (16 << 20) + 1]);
    assert_eq!(too_long.error()["details"], json!(["stdin"]));
}

#[test]
fn a_record_is_found_at_once_and_not_after_it_is_superseded() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let id =
        shop.add_record("fact", "Warehouse pallets", "Pallets leave the warehouse on Tuesdays.");
    let found = || shop.web.pulse(&["search", "-"]).stdin("warehouse pallets").json();

    assert_eq!(column(&found()["results"], "id"), [&id]);
    shop.web.pulse(&["knowledge", "edit", &id, "--status", "superseded"]).ok();
    assert_eq!(found()["results"], json!([]));
    assert_eq!(shop.web.pulse(&["context", "get", &id]).error()["code"], "invalid_input");
}

#[test]
fn pages_join_into_the_whole_text() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let body = format!("{}{}", "Zeile für Zeile.\n".repeat(600), "語".repeat(4000));
    let id = shop.add_record("fact", "Long", &body);

    let (mut joined, mut offset, mut pages) = (String::new(), json!(0), 0);
    while !offset.is_null() {
        let page = shop.web.pulse(&["context", "get", &id, "--offset", &offset.to_string()]).json();
        joined += page["content"].as_str().unwrap();
        (offset, pages) = (page["nextOffset"].clone(), pages + 1);
    }
    assert_eq!((joined, pages), (body, 4));
    let past_the_end = shop.web.pulse(&["context", "get", &id, "--offset", "999999"]);
    assert_eq!(past_the_end.error()["details"], json!(["offset"]));
}

#[test]
fn a_terminal_gets_colour_and_links_but_never_a_files_own_escapes() {
    let sandbox = Sandbox::new();
    sandbox.write("code/alarm.py", "def ring_alarm():\n    print('\x1b]0;owned\x07 alarm')\n");
    let screen = |variable| {
        let mut terminal =
            sandbox.pulse(&["search", "ring alarm"]).env(variable, "1").in_terminal();
        assert!(terminal.finish().success());
        terminal.raw()
    };

    let coloured = screen("CLICOLOR");
    assert!(
        coloured.contains(&format!("\x1b]8;;file://{}", sandbox.path("code/alarm.py").display()))
    );
    assert!(coloured.contains("\x1b[33m\x1b[1malarm"), "{coloured:?}");
    assert!(!coloured.contains("\x1b]0;") && !coloured.contains('\x07'));
    assert!(!screen("NO_COLOR").contains("\x1b[33m"));
}

#[test]
fn a_closed_pipe_ends_a_command_quietly() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.pulse(&["--help"]).into_command().stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_executable_needs_nothing_on_the_path() {
    let sandbox = Sandbox::new();
    sandbox.write("code/billing.py", "def invoice_total(lines):\n    return 0\n");
    let found = sandbox.pulse(&["search", "invoice total"]).env("PATH", "").json();
    assert_eq!(found["results"][0]["path"], "billing.py");
}
