use harness::fixtures::context::{ABOUT_TOKENS, Shop};
use harness::mcp::Mcp;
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

#[test]
fn status_its_line_and_doctor_mention_the_knowledge_that_waits_for_review() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("PULSE_NOW", "2030-01-01T12:00:00Z");
    let line = || sandbox.pulse(&["status", "--line"]).env("PATH", "").ok().stdout;
    assert_eq!(line(), "Pulse: no project here\n");
    let shop = Shop::new(&sandbox);
    assert_eq!(line(), "Pulse: shop\n");

    let fact =
        ["--type", "fact", "--title", "Badges", "--body", "Red.", "--anchor", "cart/basket.go"];
    shop.web.pulse(&["knowledge", "add"]).args(fact).ok();
    shop.web.write("cart/basket.go", "package trolley\n");
    let finding = json!({"title": "Tax is rounded once", "body": "Never for each line."});
    Mcp::start(shop.web.pulse(&["mcp"])).call("context_propose", finding);
    let map = shop.start("s", "startup");

    let waiting = "1 proposal and 1 outdated record to review";
    assert!(line().starts_with(&format!("Pulse: shop · sent {} bytes ", map.len())), "{}", line());
    assert!(line().ends_with(&format!(" · {waiting}\n")), "{}", line());
    for command in ["status", "doctor"] {
        assert!(shop.web.pulse(&[command]).ok().stdout.contains(waiting), "{command}");
    }
    sandbox.write("home/.pulse/projects/shop/project.yaml", "repos: [");
    assert_eq!(line(), "Pulse: not working; run `pulse doctor`\n");
}
