use harness::fixtures::context::{ABOUT_TOKENS, Shop};
use harness::{Sandbox, column};
use insta::assert_snapshot;
use serde_json::json;

#[test]
fn status_shows_the_last_delivery_and_a_silent_session_turns_stale() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("PULSE_NOW", "2030-01-01T12:00:00Z");
    let shop = Shop::new(&sandbox);
    shop.start("s", "startup");
    let packet = shop.prompt("s", ABOUT_TOKENS);
    let at = |time: &str, command: &[&str]| {
        shop.web.pulse(command).env("PULSE_NOW", format!("2030-01-01T{time}:00Z"))
    };

    let shown = sandbox
        .portable(&at("12:05", &["status"]).ok().stdout)
        .replace(&packet.len().to_string(), "N");
    let varying = regex::Regex::new(r"checked \d+ \w+|Pulse \d.*|Semantic .*").unwrap();
    assert_snapshot!(varying.replace_all(&shown, "…"), @r"
    shop
    REPOSITORY  LANGUAGE    FILES  PATH
    auth        TypeScript  1      [sandbox]/code/auth
    billing     Python      1      [sandbox]/code/billing
    web         Go          1      [sandbox]/code/web

    Index          … ago, with 0 knowledge records
    Sessions       1 active (claude)
    Last delivery  N bytes to claude, 5 minutes ago
    Transcript     off

    …
    Home      [sandbox]/home/.pulse
    Agents    none connected; run `pulse integration install claude`
    …
    ");

    assert_eq!(at("12:05", &["project", "remove", "shop"]).error()["code"], "live_sessions");
    assert_eq!(
        column(&at("13:05", &["status"]).json()["projects"][0]["sessions"], "state"),
        ["stale"]
    );
    at("13:05", &["project", "remove", "shop"]).ok();
}

#[test]
fn overview_has_the_whole_installation_and_runs_no_other_program() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.web
        .pulse(&["component", "add", "tokens", "--repo", "auth", "--purpose", "Mints tokens."])
        .ok();
    shop.web.pulse(&["relationship", "add", "repo:web", "calls", "component:tokens"]).ok();
    sandbox.pulse(&["config", "set", "contextTokens", "700"]).ok();
    sandbox.pulse(&["project", "create", "broken"]).ok();
    sandbox.write("home/.pulse/projects/broken/project.yaml", "repos: [");

    let overview = sandbox.pulse(&["overview"]).env("PATH", "").json();

    let project = &overview["projects"][0];
    assert_eq!(column(&overview["projects"], "id"), ["shop"]);
    assert!(overview["warnings"][0].as_str().unwrap().starts_with("broken: "));
    assert_eq!(
        (&overview["config"]["contextTokens"], &project["settings"]["contextTokens"]),
        (&json!(700), &json!(700))
    );
    assert_eq!(project["repos"][0]["path"], json!(shop.auth.root));
    assert_eq!(project["repos"][0]["index"]["language"], "TypeScript");
    assert_eq!(column(&project["components"], "name"), ["tokens"]);
    assert_eq!(column(&project["relationships"], "to"), ["component:tokens"]);
    assert_eq!(
        (&project["transcript"], &overview["semantic"]["state"]),
        (&json!("off"), &json!("notInstalled"))
    );
}
