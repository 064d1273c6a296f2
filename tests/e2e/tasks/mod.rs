//! Agents that own repositories, and tasks across them.

mod across;
mod agents;

use serde_json::{Value, json};

use crate::code::edit;
use crate::harness::model_api::Step;
use crate::harness::{Repo, Sandbox};

const API: &str = "exports.user = () => ({ name: 'Ada' });\n";
const WEB: &str = "exports.greet = (user) => 'Hello ' + user.name;\n";
const API_CHECK: &str = "require('assert').equal(require('./user').user().fullName, 'Ada')";
const WEB_CHECK: &str =
    "require('assert').equal(require('./greet').greet({ fullName: 'Ada' }), 'Hello Ada')";

/// An API and its client, each with an owner whose models are named `OWNER-STAGE`. Both checks
/// fail until `name` is renamed to `fullName`.
fn shop(sandbox: &Sandbox) -> [Repo<'_>; 2] {
    let api = sandbox.repo("api", &[("user.js", API), ("check.js", API_CHECK)]);
    let web = sandbox.repo("web", &[("greet.js", WEB), ("check.js", WEB_CHECK)]);
    sandbox.project("shop", &[&api, &web]);
    for (owner, repo) in [("back", "api"), ("front", "web")] {
        let models =
            ["plan", "implement", "review"].map(|stage| format!("--model={stage}={owner}-{stage}"));
        api.pulse(&["agent", "add", owner, "--owns", repo, "--check", "node check.js"])
            .args(models)
            .ok();
    }
    [api, web]
}

fn split(assignments: Value) -> Step {
    Step::say(json!({"assignments": assignments}).to_string()).for_model("lead")
}

fn rename(owner: &str, file: &str) -> Step {
    Step::call("edit", edit(file, "name", "fullName")).for_model(&format!("{owner}-implement"))
}

fn approve(owner: &str) -> Step {
    Step::say("It is right.\nAPPROVE").for_model(&format!("{owner}-review"))
}

/// As in "plan:passed implement:passed".
fn stages(assignment: &Value) -> String {
    let stages = assignment["stages"].as_array().unwrap().iter();
    let stages =
        stages.map(|stage| format!("{}:{}", stage["stage"], stage["result"]).replace('"', ""));
    stages.collect::<Vec<_>>().join(" ")
}
