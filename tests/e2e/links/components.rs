//! Components, purposes and test commands that nobody has typed.

use std::fs;

use harness::mcp::Mcp;
use harness::{Repo, Sandbox, column};
use serde_json::{Value, json};

use super::impact::affected;
use super::{rows, set_up};

pub(super) const MONOREPO: &str = r#"=== shop:package.json
{"name": "shop", "workspaces": ["apps/*"], "devDependencies": {"@shop/ui": "*"}}
=== shop:README.md
# Shop

[![CI](ci.svg)](ci)

Sells parcels to customers. Read on.
=== shop:apps/api/package.json
{"name": "@shop/api", "description": "Serves parcels", "scripts": {"test": "vitest"}}
=== shop:apps/api/routes.ts
export function listParcels() {}
app.get("/parcels", listParcels);
=== shop:apps/api/routes.test.ts
test("lists", () => {});
=== shop:apps/web/package.json
{"name": "@shop/web", "dependencies": {"@shop/ui": "*"}}
=== shop:apps/web/README.md
The storefront.
=== shop:apps/web/page.ts
export const load = () => fetch(`${API}/parcels`);
=== shop:apps/web/esm/package.json
{"type": "module"}
=== shop:apps/web/esm/main.js
main();
=== shop:packages/ui/package.json
{"name": "@shop/ui"}
=== shop:packages/ui/button.ts
export const button = 1;
=== shop:examples/basic/package.json
{"name": "basic"}
=== shop:examples/basic/main.ts
main();
"#;

fn edges(repo: &Repo) -> Vec<String> {
    let found = repo.pulse(&["relationship", "discover"]).json();
    let text =
        |edge: &Value| ["from", "type", "to"].map(|key| edge[key].as_str().unwrap()).join(" ");
    rows(&found).map(text).collect()
}

#[test]
fn two_apps_of_one_repository_are_two_components_and_an_edge() {
    let sandbox = Sandbox::new();
    let shop = &set_up(&sandbox, MONOREPO)["shop"];
    let components = shop.pulse(&["component", "list"]).json();
    assert_eq!(column(&components, "name"), ["api", "web", "ui"]);
    let api = json!({
        "name": "api", "repo": "shop", "path": "apps/api", "purpose": "Serves parcels", "tags": [],
        "testCommand": "npm test", "derived": true, "purposeDerived": true,
    });
    assert_eq!(components[0], api);
    assert_eq!(
        edges(shop),
        ["component:web calls component:api", "component:web depends-on component:ui"]
    );

    let impact = shop.pulse(&["impact", "listParcels"]).json();
    assert_eq!(affected(&impact)[0], "shop:apps/web/page.ts:1 calls GET /parcels");
    assert_eq!(column(&impact["affected"], "component"), ["web", "api"]);
    let found = shop.pulse(&["search", "parcels", "--files", "--component", "web"]).json();
    assert_eq!(column(&found["results"], "path"), ["apps/web/page.ts"]);

    shop.pulse(&["relationship", "confirm", "--all"]).ok();
    let picture = shop.pulse(&["graph"]).ok().stdout;
    assert!(picture.contains(r#"n2 -->|"calls #40;GET #47;parcels#41;"| n1"#), "{picture}");
    let manifest =
        fs::read_to_string(sandbox.pulse_home().join("projects/shop/project.yaml")).unwrap();
    assert!(!manifest.contains("components") && !manifest.contains("purpose"), "{manifest}");
}

#[test]
fn an_agent_hears_of_unconfirmed_edges_but_not_of_rejected_ones() {
    let sandbox = Sandbox::new();
    let shop = &set_up(&sandbox, MONOREPO)["shop"];
    let ask = |of: Value| {
        sandbox.portable(
            &Mcp::start(shop.pulse(&["mcp"])).call("context_relationships", json!({"of": of})),
        )
    };
    insta::assert_snapshot!(ask(json!("api")), @r"
    No relationships are confirmed.

    Unconfirmed, found in the code:
    component:web calls component:api: GET /parcels
      shop: apps/web/page.ts:1
      shop: apps/api/routes.ts:2

    component:api (in shop, apps/api, derived test command `npm test`): (derived) Serves parcels
    component:web (in shop, apps/web): (derived) The storefront.
    ");
    let calls = shop.pulse(&["relationship", "discover"]).json()[0]["id"].clone();
    shop.pulse(&["relationship", "reject", calls.as_str().unwrap()]).ok();
    let all = ask(Value::Null);
    assert!(
        !all.contains("calls") && all.contains("component:web depends-on component:ui"),
        "{all}"
    );
}

#[test]
fn written_facts_take_the_place_of_derived_ones() {
    let sandbox = Sandbox::new();
    let shop = &set_up(&sandbox, MONOREPO)["shop"];
    shop.pulse(&["component", "add", "backend", "--path", "apps/api"]).ok();
    shop.pulse(&["component", "edit", "web", "--purpose", "What customers see"]).ok();
    let components = shop.pulse(&["component", "list"]).json();
    assert_eq!(column(&components, "name"), ["backend", "web", "ui"]);
    assert_eq!(
        (&components[0]["purpose"], &components[0]["derived"]),
        (&json!("Serves parcels"), &json!(false))
    );
    assert_eq!(
        (&components[1]["purpose"], &components[1]["purposeDerived"]),
        (&json!("What customers see"), &json!(false))
    );
    assert_eq!(edges(shop)[0], "component:web calls component:backend");
    assert_eq!(shop.pulse(&["component", "remove", "ui"]).error()["code"], "invalid_input");
}

#[test]
fn each_kind_of_workspace_gives_components_and_their_dependencies() {
    let sandbox = Sandbox::new();
    let system = r#"=== cargo:Cargo.toml
[workspace]
members = ["*"]
=== cargo:cli/Cargo.toml
package.name = "cli"
dependencies.core.path = "../core"
=== cargo:cli/src/main.rs
=== cargo:core/Cargo.toml
package.name = "core"
=== cargo:core/src/lib.rs
=== go:gate/go.mod
module x/gate
require x/kit v0.0.0
=== go:gate/main.go
=== go:kit/go.mod
module x/kit
=== go:kit/kit.go
=== uv:jobs/pyproject.toml
project = { name = "jobs", dependencies = ["models"] }
=== uv:jobs/jobs.py
=== uv:models/pyproject.toml
project.name = "models"
=== uv:models/models.py
=== gradle:app/build.gradle.kts
dependencies { implementation(project(":libs:core")) }
=== gradle:app/src/main/App.kt
=== gradle:libs/core/build.gradle.kts
=== gradle:libs/core/src/main/Core.kt
=== maven:site/pom.xml
<project><groupId>g</groupId><artifactId>site</artifactId><dependencies><dependency><artifactId>data</artifactId></dependency></dependencies></project>
=== maven:site/Site.java
=== maven:data/pom.xml
<project><groupId>g</groupId><artifactId>data</artifactId></project>
=== maven:data/Data.java
=== net:Till/Till.csproj
<Project><ProjectReference Include="..\Money\Money.csproj"/></Project>
=== net:Till/Till.cs
=== net:Money/Money.csproj
<Project/>
=== net:Money/Money.cs
=== single:src/only/package.json
{"name": "only"}
=== single:src/only/main.js
"#;
    let repos = set_up(&sandbox, system);
    let edges: Vec<_> =
        edges(&repos["go"]).iter().map(|edge| edge.replace("component:", "")).collect();
    let expected = [
        "Till depends-on Money",
        "app depends-on libs-core",
        "cli depends-on cargo-core",
        "gate depends-on kit",
        "jobs depends-on models",
        "site depends-on data",
    ];
    assert_eq!(edges, expected);
    assert_eq!(rows(&repos["go"].pulse(&["component", "list"]).json()).count(), 12);
}

#[test]
fn the_map_describes_components_while_they_fit_and_then_names_them() {
    let sandbox = Sandbox::new();
    let shop = &set_up(&sandbox, MONOREPO)["shop"];
    edges(shop);
    shop.pulse(&["relationship", "confirm", "--all"]).ok();
    let map = || sandbox.portable(shop.pulse(&["context", "map"]).json()["text"].as_str().unwrap());
    let full = map();
    insta::assert_snapshot!(full[full.find("Components:").unwrap()..full.find("Rules:").unwrap()], @r"
    Components:
    - api (shop: apps/api, derived test command `npm test`): (derived) Serves parcels
    - web (shop: apps/web): (derived) The storefront.
    - ui (shop: packages/ui)
    Purposes:
    - shop: (derived) Sells parcels to customers.
    Relationships:
    - component:web calls component:api: GET /parcels
    - 1 between the packages of one repository, which context_relationships returns
    ");

    shop.pulse(&["repo", "edit", "shop", "--purpose", "Ships parcels."]).ok();
    let tokens = shop.pulse(&["context", "map"]).json()["estimatedTokens"].as_u64().unwrap();
    shop.pulse(&["settings", "set", "sessionTokens", &(tokens - 5).to_string()]).ok();
    let short =
        "Components:\n- shop: apps/{api,web}, packages/ui\nPurposes:\n- shop: Ships parcels.\n";
    assert!(map().contains(short), "{}", map());
}

#[test]
fn services_of_one_repository_are_told_apart_over_http_and_grpc() {
    let sandbox = Sandbox::new();
    let system = "=== shop:cart/requirements.txt\n=== shop:cart/main.py\n\
        add_CartServicer_to_server(Cart(), grpc.server())\n@app.get('/items')\ndef items(): ...\n\
        === shop:stock/requirements.txt\n=== shop:stock/main.py\n@app.get('/items')\ndef items(): ...\n\
        === shop:till/requirements.txt\n=== shop:till/main.py\nstub = CartStub(grpc.channel())\n\
        === shop:web/requirements.txt\n=== shop:web/main.py\nrequests.get(f'{STOCK_URL}/items')\n";
    let expected = ["component:till calls component:cart", "component:web calls component:stock"];
    assert_eq!(edges(&set_up(&sandbox, system)["shop"]), expected);
}
