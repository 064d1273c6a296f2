//! Prompts that must get no packet, and prompts that must get one.

use harness::{Repo, Sandbox};

use super::{add_note, files_of, name, packet, shop};

const SILENT: &str = include_str!("silent.txt");

const REAL: &[&str] = &[
    "cookie handling",
    "vatRate",
    "fix the login",
    "why does the cart total ignore my coupon?",
    "thanks! now make the rate limiter allow more requests",
    "can you check where we verify an access token, and whether the expiry is right",
    "Customers are signed out\nIt seems that a reused refresh token revokes the whole family of sessions.",
    "look at totals.ts",
];

fn assert_answers_real_prompts(repo: &Repo) {
    let unanswered: Vec<_> = REAL.iter().filter(|prompt| packet(repo, prompt).is_empty()).collect();
    assert_eq!(unanswered, [&""; 0]);
}

#[test]
fn chatter_and_other_subjects_get_no_packet() {
    let sandbox = Sandbox::new();
    let api = shop(&sandbox);
    add_note(
        &api,
        "Commit to one currency",
        "Yes, we go on with euros: it works, and the tests pass.",
    );
    add_note(
        &api,
        "Deploy in the morning",
        "Never push a change on a Friday, or before a long weekend.",
    );
    api.pulse(&["index"]).ok();

    let prompts = SILENT.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let answered: Vec<_> = prompts.filter(|prompt| !packet(&api, prompt).is_empty()).collect();
    assert_eq!(answered, [""; 0]);
    assert_answers_real_prompts(&api);
}

#[test]
fn a_project_of_five_files_answers_as_a_large_one_does() {
    let sandbox = Sandbox::new();
    let five = ["tokens.ts", "login.ts", "rateLimiter.ts", "cookies.ts", "totals.ts"];
    let mut files = files_of("api");
    files.retain(|(path, _)| five.iter().any(|name| path.ends_with(name)));
    let repo = sandbox.repo("api", &files);
    sandbox.project("shop", &[&repo]);
    assert_answers_real_prompts(&repo);
    for prompt in
        ["yes", "thanks, go on", "commit this", "draft an email to my landlord about the heating"]
    {
        assert!(packet(&repo, prompt).is_empty(), "{prompt}");
    }
}

#[test]
fn a_packet_holds_only_results_above_the_threshold() {
    let sandbox = Sandbox::new();
    let names: Vec<_> = packet(&shop(&sandbox), "what if a payment webhook arrives twice")
        .iter()
        .map(name)
        .collect();
    assert_eq!(names, ["billing/billing/webhooks.py"]);
}

#[test]
fn a_prompt_without_spaces_finds_its_note() {
    let sandbox = Sandbox::new();
    let api = shop(&sandbox);
    add_note(&api, "对账", "每天凌晨两点运行。");
    let names: Vec<_> = packet(&api, "什么时候对账").iter().map(name).collect();
    assert_eq!(names, ["对账"]);
    assert!(packet(&api, "好的，继续").is_empty());
}
