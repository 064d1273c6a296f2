//! `pulse insights` and `pulse report`.

use harness::Sandbox;
use serde_json::json;

use super::{BROKEN, Clocked, FIXED, Shop, capture, packet};

#[test]
fn failures_are_grouped_by_what_failed_with_true_rates() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    let run = |minute, output: &str| {
        let fails_on_input = r#"text=$(cat); echo "$text"; test -z "$text""#;
        capture(&shop.web, &["sh", "-c", fails_on_input]).stdin(output).at_minute(minute).output()
    };
    run(0, "src/login.js:3:1\nTimeoutError: user 'ann' waited 31 s in /tmp/a1");
    run(4, "src/login.js:2:9\nTimeoutError: user 'bo' waited 5 s in /tmp/b7");
    run(10, "");
    run(20, "SyntaxError: unexpected end");
    run(21, "");
    capture(&shop.web, &["true"]).at_minute(22).ok();
    let insights = |flags: &[&str]| shop.web.pulse(&["insights"]).args(flags).at_minute(30).json();

    let recurring = insights(&[]);

    assert_eq!(recurring.as_array().unwrap().len(), 1);
    let facts =
        ["count", "runs", "failureRate", "timeToGreenMs", "resolved"].map(|key| &recurring[0][key]);
    assert_eq!(json!(facts), json!([2, 5, 0.4, 600_000, true]));
    assert_eq!(insights(&["--all"])[1]["summary"], "SyntaxError: unexpected end");
    assert_eq!(insights(&["--since", "15m"]), json!([]));
}

#[test]
fn a_fix_is_offered_as_a_finding_which_arrives_with_the_next_failure() {
    let sandbox = Sandbox::new();
    let shop = Shop::new(&sandbox);
    shop.tests().fails();
    shop.tests().env("COUNTRY", "BE").fails();
    shop.tax.write("rates.js", FIXED);
    shop.tests().ok();
    let insight = shop.web.pulse(&["insights"]).json()[0].take();
    assert_eq!(insight["fixFiles"], json!([{"repo": "tax", "path": "rates.js", "fixes": 1}]));

    let mut terminal = shop.web.pulse(&["insights"]).in_terminal();
    terminal.expect("as a finding?");
    terminal.press("y\r");
    assert!(terminal.finish().success());
    let again = shop.web.pulse(&["insights", "--save", insight["id"].as_str().unwrap()]).json();
    assert_eq!(shop.web.pulse(&["insights"]).json()[0]["finding"], again["id"]);

    shop.tax.write("rates.js", format!("// lower down\n{BROKEN}"));
    shop.tests().fails();
    let text = packet(&shop.web, "fix that");
    assert!(text.contains("It passed again after edits to tax:rates.js."), "{text}");
    assert_eq!(
        shop.web.pulse(&["insights", "--save", "nothing"]).error()["details"],
        json!(["id"])
    );
}

#[test]
fn the_report_covers_the_day_in_every_repository() {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("GIT_AUTHOR_DATE", "2026-03-01T09:00:00Z");
    sandbox.set_env("GIT_COMMITTER_DATE", "2026-03-02T10:20:00Z");
    let shop = Shop::new(&sandbox);
    shop.tests().at_minute(0).fails();
    shop.tax.write("rates.js", FIXED);
    shop.tests().at_minute(12).ok();
    capture(&shop.tax, &["false"]).at_minute(100).fails();
    shop.tax.git(&["commit", "-qam", "Tax *every* <basket>", "--date=2026-03-02T10:20:00Z"]);
    shop.web.git(&[
        "commit",
        "-qm",
        "Not mine",
        "--allow-empty",
        "--date=2026-03-02T10:20:00Z",
        "--author=other <other@example.invalid>",
    ]);
    let start =
        json!({"hook_event_name": "SessionStart", "session_id": "one", "cwd": shop.web.root});
    shop.web.pulse(&["hook", "claude"]).stdin(start.to_string()).at_minute(5).ok();
    let report = |flags: &[&str]| shop.web.pulse(&["report"]).args(flags).at_minute(120);
    let hash = shop.tax.git(&["rev-parse", "--short", "HEAD"]);

    insta::assert_snapshot!(report(&[]).ok().stdout.replace(&hash, "[hash]"), @r#"
    shop  Mon 2 Mar 00:00 to Mon 2 Mar 12:00

    commits   ····················█···  1
    saves     ························  0
    commands  ····················█··▄  3
    failed    ····················█··█  2

    REPOSITORY  COMMITS  FILES  LINES  COMMANDS  FAILURES  FIXED
    web         0        0      +0 -0  2         1         1
    tax         1        1      +1 -7  1         1         0

    Commits in tax
    [hash]  Tax *every* <basket>

    Failures
    open             tax  1×  false
    fixed in 12 min  web  1×  Cannot read properties of undefined (reading 'percent')

    Agent sessions
    1 with claude
    "#);
    insta::assert_snapshot!(report(&["--markdown"]).ok().stdout.replace(&hash, "[hash]"), @r#"
    # shop: Mon 2 Mar 00:00 to Mon 2 Mar 12:00

    | Repository | Commits | Files | Lines | Commands | Failures | Fixed |
    |---|---|---|---|---|---|---|
    | web | 0 | 0 | +0 -0 | 2 | 1 | 1 |
    | tax | 1 | 1 | +1 -7 | 1 | 1 | 0 |

    ## Commits in tax

    - `[hash]` Tax \*every\* \<basket\>

    ## Failures

    - tax: false (1×, open)
    - web: Cannot read properties of undefined (reading 'percent') (1×, fixed in 12 min)

    ## Agent sessions

    1 with claude
    "#);
    let commits = |flags| report(flags).json()["repos"][0]["commits"].as_array().unwrap().len();
    assert_eq!(
        [commits(&[]), commits(&["--all-authors"]), commits(&["--since", "2026-03-01"])],
        [0, 1, 1]
    );
    assert_eq!(report(&["--since", "soon"]).error()["details"], json!(["since"]));
}
