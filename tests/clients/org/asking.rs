use harness::mcp::Mcp;
use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::{clone, head, machine, publish};

pub(super) const API: &[(&str, &str)] = &[
    ("package.json", r#"{"name": "@acme/api", "main": "src/index.ts"}"#),
    ("src/index.ts", "export * from './names';\n"),
    ("src/names.ts", "export function formatName(account) {\n  return account.name;\n}\n"),
    ("src/accounts.ts", "export function loadAccount(id) {\n  return { id };\n}\n"),
    (
        "src/routes.ts",
        "import { loadAccount } from './accounts';\napp.get('/accounts/:id', (request) => loadAccount(request.params.id));\n",
    ),
    (
        "src/events.ts",
        "export function announce(kafka) {\n  kafka.send({ topic: 'account.closed' });\n}\n",
    ),
];

const BILLING: &[(&str, &str)] = &[
    ("package.json", r#"{"name": "billing", "dependencies": {"@acme/api": "1"}}"#),
    ("src/urls.ts", "export const ACCOUNTS = `${process.env.API_URL}/accounts`;\n"),
    (
        "src/charge.ts",
        "import { ACCOUNTS } from './urls';\nexport async function chargeCustomer(id) {\n  return fetch(`${ACCOUNTS}/${id}`);\n}\n",
    ),
    (
        "src/receipt.ts",
        "import { formatName } from '@acme/api';\nexport const printReceipt = (account) => formatName(account);\n",
    ),
    (".pulse/project.yaml", "id: money\n"),
    (
        ".pulse/knowledge/invoices.md",
        "---\ntype: decision\ntitle: Invoices are immutable\n---\nCorrect one with a credit note.\n",
    ),
];

const MAILER: &[(&str, &str)] = &[
    ("package.json", r#"{"name": "mailer", "dependencies": {"@acme/api": "1"}}"#),
    (
        "farewell.js",
        "function listen(consumer) {\n  consumer.subscribe({ topic: 'account.closed' });\n}\n",
    ),
];

/// Publishes three repositories from one machine, and returns the commit of `billing`.
fn publish_all(index: &str) -> String {
    let ci = machine(index);
    let repos = [("api", API), ("mailer", MAILER), ("billing", BILLING)]
        .map(|(name, files)| clone(&ci, name, files));
    repos.iter().for_each(|repo| _ = publish(repo, index));
    head(&repos[2])
}

/// The developer's one clone. Its name here is not its published one.
fn local_api(developer: &Sandbox) -> Repo<'_> {
    let api = developer.repo("server", API);
    api.git(&["remote", "add", "origin", "https://git.example.com/acme/api"]);
    developer.project("shop", &[&api]);
    api
}

fn affected(impact: &Value) -> Vec<String> {
    let row = |it: &Value| {
        let [repo, path, via] = ["repo", "path", "via"].map(|key| it[key].as_str().unwrap());
        let state = if it["broken"] == true {
            "broken"
        } else if it["confident"] == true {
            "sure"
        } else {
            "maybe"
        };
        format!("{repo}:{path}:{} {via} ({state})", it["line"])
    };
    assert_eq!(impact["warnings"], json!([]));
    impact["affected"].as_array().unwrap().iter().map(row).collect()
}

#[test]
fn renaming_a_route_breaks_its_caller_in_a_repository_that_was_only_published() {
    let (commit, developer) = (publish_all("rename"), machine("rename"));
    let api = local_api(&developer);
    api.write("src/routes.ts", api.read("src/routes.ts").replace("/accounts/", "/customers/"));
    assert!(affected(&api.pulse(&["impact", "--diff"]).json()).is_empty());

    let impact = api.pulse(&["impact", "--diff", "--org"]).json();
    assert_eq!(
        affected(&impact),
        [
            "billing:src/charge.ts:3 calls GET /accounts/:id (broken)",
            "mailer:package.json:1 depends on package @acme/api (maybe)",
        ]
    );
    let url = format!("https://git.example.com/acme/billing/blob/{commit}/src/charge.ts#L3");
    assert_eq!(impact["affected"][0]["remote"], json!({"commit": commit, "url": url}));
    let check =
        api.pulse(&["impact", "--diff", "--org", "--markdown", "--fail-on-broken"]).exits(1);
    assert!(check.stdout.contains(&url), "{}", check.stdout);
}

#[test]
fn a_route_or_topic_that_changes_through_another_line_breaks_its_remote_users_too() {
    let (_, developer) = (publish_all("indirect"), machine("indirect"));
    let api = local_api(&developer);
    let routes = "import express from 'express';\nconst app = express();\n\
                  const accounts = express.Router();\naccounts.get('/:id', show);\n\n\
                  app.use('/accounts', accounts);\n";
    let events = "const topic = 'account.closed';\n\n\
                  export const announce = (kafka) => kafka.send({ topic: topic });\n";
    api.write("src/routes.ts", routes);
    api.write("src/events.ts", events);
    api.commit("Mount the routes");
    api.write("src/routes.ts", routes.replace("'/accounts'", "'/customers'"));
    api.write("src/events.ts", events.replace("closed", "ended"));

    let mut broken = affected(&api.pulse(&["impact", "--diff", "--org"]).json());
    broken.retain(|row| row.ends_with("(broken)"));
    let places: Vec<_> = broken.iter().filter_map(|row| row.split(' ').next()).collect();
    assert_eq!(places, ["billing:src/charge.ts:3", "mailer:farewell.js:2"]);
}

#[test]
fn impact_and_symbol_reach_remote_imports_routes_and_topics() {
    let (_, developer) = (publish_all("impact"), machine("impact"));
    let api = local_api(&developer);
    let sure = |target| {
        let mut rows = affected(&api.pulse(&["impact", target, "--org"]).json());
        rows.retain(|row| row.ends_with("(sure)") && !row.starts_with("server"));
        rows.join(", ")
    };
    let caller = "billing:src/charge.ts:3 calls GET /accounts/:id (sure)";
    assert_eq!([sure("loadAccount"), sure("GET /accounts/:id")], [caller; 2]);
    assert_eq!(sure("announce"), "mailer:farewell.js:2 listens on topic account.closed (sure)");
    let importer = "billing:src/receipt.ts:1 uses formatName (sure), billing:src/receipt.ts:2 uses formatName (sure)";
    assert_eq!(sure("formatName"), importer);

    let found = api.pulse(&["symbol", "formatName", "--org"]).json();
    assert_eq!(column(&found["definitions"], "repo"), ["server"]);
    assert_eq!(column(&found["references"], "repo"), ["billing"; 2]);
    assert_eq!(found["references"][0]["confident"], true);

    // With nothing cloned, the declaration is remote too.
    let nowhere = machine("impact").pulse(&["impact", "chargeCustomer", "--org"]).json();
    assert_eq!(column(&nowhere["targets"], "path"), ["src/charge.ts"]);
}

#[test]
fn a_caller_that_may_mean_another_service_is_not_certain() {
    let (_, ci) = (publish_all("twins"), machine("twins"));
    publish(&clone(&ci, "ledger", &[("app.js", "app.get('/accounts/:id', () => 1);\n")]), "twins");
    let developer = machine("twins");
    let impact = local_api(&developer).pulse(&["impact", "GET /accounts/:id", "--org"]).json();
    assert_eq!(affected(&impact), ["billing:src/charge.ts:3 calls GET /accounts/:id (maybe)"]);
}

#[test]
fn search_ranks_remote_with_local_and_a_checkout_overrides_its_copy() {
    let (commit, developer) = (publish_all("search"), machine("search"));
    let api = local_api(&developer);
    let search = |words: &[&str]| {
        api.pulse(&["search", "--org", "--no-semantic", "--files"]).args(words).json()
    };

    let found = search(&["formatName"]);
    assert_eq!(column(&found["results"], "repo")[..2], ["server", "billing"]);
    assert!(!column(&found["results"], "repo").contains(&"api"));
    assert!(found["results"][0].get("remote").is_none() && found["warnings"] == json!([]));
    let hit = &search(&["how is a customer charged"])["results"][0];
    assert_eq!(
        (&hit["path"], &hit["remote"]["commit"], &hit["file"]),
        (&json!("src/charge.ts"), &json!(commit), &Value::Null)
    );

    assert_eq!(
        column(&search(&["account", "--only-repo", "mailer"])["results"], "path"),
        ["farewell.js"]
    );
    assert_eq!(
        column(&search(&["accounts", "--only-path", "urls.ts"])["results"], "path"),
        ["src/urls.ts"]
    );
    assert_eq!(search(&["formatName(account)", "--exact"])["total"], 2);
    assert!(search(&["format.*", "--regex"])["warnings"][0].as_str().unwrap().contains("partial"));

    // A hit's id is enough to read it, with no clone and no flag.
    let record = &search(&["are invoices immutable"])["results"][0];
    for (hit, text) in [(hit, "return fetch("), (record, "credit note")] {
        let page = api.pulse(&["context", "get", hit["id"].as_str().unwrap()]).json();
        assert!(page["content"].as_str().unwrap().contains(text), "{page}");
        assert_eq!(page["remote"]["commit"], commit);
    }
    for target in [
        "chargeCustomer",
        "billing:src/charge.ts",
        "charge.ts:3",
        "billing:src/charge.ts#chargeCustomer",
    ] {
        api.pulse(&["context", "get", target]).fails();
        assert_eq!(api.pulse(&["context", "get", target, "--org"]).json()["path"], "src/charge.ts");
    }
}

#[test]
fn one_published_repository_is_scored_as_its_clone_would_be() {
    let ci = machine("scores");
    let [api, billing] = [("api", API), ("billing", BILLING)].map(|it| clone(&ci, it.0, it.1));
    for repo in [&api, &billing] {
        publish(repo, "scores");
    }
    let scores = |scope: &[&str]| {
        let words = ["search", "--no-semantic", "--files", "--kind", "source", "load account name"];
        let found = ci.pulse(&words).args(scope).json();
        let score = |hit: &Value| format!("{} {:.3}", hit["path"], hit["score"].as_f64().unwrap());
        found["results"].as_array().unwrap().iter().map(score).collect::<Vec<_>>()
    };

    let published = scores(&["--org", "--only-repo", "api"]);
    assert!(published.len() > 2);
    assert_eq!(published, scores(&["--path", api.path("").to_str().unwrap()]));
}

#[test]
fn an_agent_has_the_same_scope_in_its_tools() {
    let (commit, developer) = (publish_all("tools"), machine("tools"));
    let mut mcp = Mcp::start(local_api(&developer).pulse(&["mcp"]));
    let place = format!("billing at {}: src/charge.ts:", &commit[..10]);
    for (tool, mut arguments) in [
        ("context_search", json!({"query": "chargeCustomer"})),
        ("context_symbol", json!({"name": "chargeCustomer"})),
        ("context_impact", json!({"target": "loadAccount"})),
    ] {
        assert!(!mcp.call(tool, arguments.clone()).contains("billing"));
        arguments["org"] = true.into();
        let text = mcp.call(tool, arguments);
        assert!(
            text.contains(&place)
                && text.contains("[@billing:src/charge.ts:")
                && text.contains("https://"),
            "{text}"
        );
    }
    assert!(
        mcp.call("context_get", json!({"id": "@billing:src/charge.ts:3"}))
            .contains("chargeCustomer(id)")
    );
}
