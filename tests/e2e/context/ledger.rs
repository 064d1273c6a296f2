use harness::Sandbox;
use harness::fixtures::context::{ABOUT_INVOICES, ABOUT_TOKENS, Shop, normalise};
use insta::assert_snapshot;

#[test]
fn an_edited_record_is_sent_again_even_when_the_edit_is_reverted() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let id = shop.add_record(
        "fact",
        "Refresh token expiry",
        "A refresh token has expired after a week.",
    );
    assert!(shop.prompt("s", ABOUT_TOKENS).contains("after a week"));

    for period in ["after a day", "after a week"] {
        assert_eq!(shop.prompt("s", ABOUT_TOKENS), "");
        shop.web
            .pulse(&[
                "knowledge",
                "edit",
                &id,
                "--body",
                &format!("A refresh token has expired {period}."),
            ])
            .ok();
        let packet = shop.prompt("s", ABOUT_TOKENS);
        assert!(packet.contains(period) && !packet.contains("tokens.ts"), "{packet}");
    }
}

#[test]
fn changed_rules_are_announced_once_whatever_the_prompt() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let id = shop.add_record("rule", "Small commits", "One idea a commit.");
    assert!(shop.start("s", "startup").contains("1 rule applies"));
    assert!(!shop.prompt("s", ABOUT_INVOICES).contains("rule"));

    shop.web.pulse(&["knowledge", "edit", &id, "--body", "Two ideas at most."]).ok();

    assert_snapshot!(normalise(&sandbox, &shop.prompt("s", "thanks, go on")), @r#"
    <pulse-context>
    Rules:
    - The rules have changed. 1 rule applies here. context_rules returns it, to be read before planning or editing [id]
      "Small commits"
    </pulse-context>
    "#);
    assert_eq!(shop.prompt("s", "thanks, go on"), "");
    assert_eq!(shop.prompt("never started", "thanks, go on"), "");
}

#[test]
fn a_resumed_session_is_sent_only_what_is_new() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.start("s", "startup");
    assert_eq!(shop.start("s", "resume"), "");

    shop.web.pulse(&["relationship", "add", "repo:web", "calls", "repo:auth"]).ok();

    assert_eq!(
        shop.start("s", "resume"),
        "<pulse-context>\nRelationships:\n- repo:web calls repo:auth\n</pulse-context>"
    );
    assert!(!shop.prompt("s", ABOUT_TOKENS).contains("calls"));
}
