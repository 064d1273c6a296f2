//! The page of `pulse graph`, in a real browser.

use harness::Sandbox;
use harness::fixtures::picture::{MARKUP, describe, in_shop, shop};
use serde_json::json;

use crate::drivers::browser::Browser;
use crate::tools;

/// Thirty repositories: apps call services, which call each other and share a few libraries.
fn describe_estate(sandbox: &Sandbox) {
    let tiers = [("app", 5), ("service", 17), ("library", 5), ("tool", 3)];
    let names = tiers
        .iter()
        .flat_map(|(tier, count)| (0..*count).map(move |number| format!("{tier}-{number}")));
    let repos: Vec<_> =
        names.map(|name| json!({"purpose": format!("What {name} is for"), "name": name})).collect();
    let components: Vec<_> = (0..6).map(|number| json!({"name": format!("part-{number}"), "repo": format!("service-{}", number / 2)})).collect();

    let mut random = fastrand::Rng::with_seed(3);
    let mut edges =
        vec![json!({"from": "repo:service-16", "type": "notifies", "to": "repo:app-0"})];
    for number in 0..17 {
        let caller = if number < 8 {
            format!("app-{}", number % 5)
        } else {
            format!("service-{}", random.usize(..8))
        };
        let status = if number % 4 == 0 { "suggested" } else { "confirmed" };
        let service = format!("repo:service-{number}");
        edges.push(json!({"from": format!("repo:{caller}"), "type": "calls", "to": service, "status": status}));
        edges.push(json!({"from": service, "type": "depends-on", "to": format!("repo:library-{}", random.usize(..5))}));
    }
    describe(sandbox, "estate", &json!(repos), &json!(components), &json!(edges));
}

/// The repositories whose boxes overlap, leave the window, or are too small for their text.
const UNREADABLE: &str = "(() => {
    const window = document.querySelector('svg').getBoundingClientRect();
    const nodes = [...document.querySelectorAll('.node:not(.component)')];
    const box = node => node.querySelector('rect').getBoundingClientRect();
    const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
    return nodes.filter(node => !inside(box(node), window) || box(node).width < 100
        || [...node.querySelectorAll('text')].some(text => !inside(text.getBoundingClientRect(), box(node)))
        || nodes.some(other => other !== node && meet(box(node), box(other)))).map(node => node.dataset.node);
})()";

#[test]
fn the_page_is_readable_and_a_click_shows_details() {
    let sandbox = tools::sandbox();
    shop(&sandbox);
    let page = sandbox.path("graph.html");
    let draw = |project| sandbox.pulse(&["graph", "--project", project, "--out"]).arg(&page).ok();
    let mut browser = Browser::start(&sandbox);

    draw("shop");
    browser.open(&page);
    browser.screenshot("graph-3");
    assert_eq!(browser.evaluate(UNREADABLE), json!([]));
    let dashes = "[...document.querySelectorAll('.line')].map(line => getComputedStyle(line).strokeDasharray !== 'none')";
    assert_eq!(browser.evaluate(dashes), json!([false, false, false, true]));

    browser.click("[data-node='repo:api'] .name");
    browser.screenshot("graph-3-selected");
    assert_eq!(browser.texts("aside h1"), ["api"]);
    assert_eq!(browser.texts("aside code"), ["web:src/cart.ts:12", "api:src/routes.ts:7"]);
    assert_eq!(browser.texts("aside .body"), [MARKUP]);
    browser.click("[data-node='repo:auth'] .name");
    assert_eq!(browser.texts("aside h1 + p"), [MARKUP]);
    browser.click(".edge.suggested text");
    assert_eq!(browser.texts("aside article"), ["web calls auth suggested"]);

    // The spot is where the automatic layout puts web, which has to give way.
    in_shop(&sandbox, &["graph", "place", "auth", "10", "20"]).ok();
    draw("shop");
    browser.open(&page);
    let position = "document.querySelector(`[data-node='repo:auth']`).getAttribute('transform')";
    assert_eq!(browser.evaluate(position), "translate(10 20)");
    assert_eq!(browser.evaluate(UNREADABLE), json!([]));

    describe_estate(&sandbox);
    draw("estate");
    browser.open(&page);
    browser.screenshot("graph-30");
    assert_eq!(browser.texts(".node:not(.component) .name").len(), 30);
    assert_eq!(browser.evaluate(UNREADABLE), json!([]));
    browser.click("[data-node='repo:service-1'] .name");
    browser.screenshot("graph-30-selected");
}
