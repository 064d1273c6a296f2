//! `pulse agent`.

use std::fs;

use harness::Sandbox;
use harness::fixtures::code::{edit, scripted};
use harness::model_api::{ModelApi, Step};
use serde_json::json;

use super::{approve, rename, shop, stages};

#[test]
fn a_repository_has_one_owner_whom_the_map_names() {
    let sandbox = Sandbox::new();
    let [api, _] = shop(&sandbox);
    for wrong in [
        "add third --owns api",
        "add back --owns web",
        "add third --owns absent",
        "edit back --model test=m",
        "edit back --runtime vim",
        "show third",
    ] {
        assert_eq!(
            api.pulse(&["agent"]).args(wrong.split(' ')).error()["code"],
            "invalid_input",
            "{wrong}"
        );
    }
    api.pulse(&["agent", "remove", "front"]).ok();
    let flags = [
        "--owns",
        "api",
        "web",
        "--model",
        "m",
        "--model",
        "review=",
        "--check",
        "",
        "--instructions",
        "Be exact.",
    ];
    api.pulse(&["agent", "edit", "back"]).args(flags).ok();

    let agent = json!({
        "name": "back", "owns": ["api", "web"], "instructions": "Be exact.",
        "models": {"plan": "m", "implement": "m"}, "runtime": "code", "needsApproval": false,
    });
    assert_eq!(api.pulse(&["agent", "list"]).json(), json!([agent]));
    assert_eq!(api.pulse(&["context", "map"]).ok().stdout.matches("back").count(), 2);
}

#[test]
fn a_check_that_came_through_the_manifest_waits_for_approval() {
    let sandbox = Sandbox::new();
    let [api, _] = shop(&sandbox);
    let manifest = sandbox.pulse_home().join("projects/shop/project.yaml");
    fs::write(
        &manifest,
        fs::read_to_string(&manifest).unwrap().replacen("sh check.sh", "touch checked", 1),
    )
    .unwrap();
    let model = ModelApi::start([approve("back")]);
    let run = || scripted(api.pulse(&["agent", "run", "back", "Look"]), &model);

    api.pulse(&["agent", "edit", "back", "--instructions", "This approves nothing."]).ok();
    let message = "you have not approved the check command of back: \"touch checked\"; \
        if it is safe to run, say so with `pulse agent approve back`";
    assert_eq!(run().error()["message"], message);
    model.script([super::split(json!([{"agent": "back", "goal": "Look"}]))]);
    let in_task = scripted(api.pulse(&["task", "run", "Look", "--yes", "--model", "lead"]), &model);
    assert_eq!(in_task.error()["message"], message);
    assert!(!api.path("checked").exists());

    api.pulse(&["agent", "approve", "back"]).ok();
    run().ok();
    assert!(api.path("checked").exists());
}

#[test]
fn a_failed_check_or_review_goes_back_to_implement() {
    let sandbox = Sandbox::new();
    let [api, _] = shop(&sandbox);
    api.write("mine.txt", "the user's own work");
    let implement = |step: Step| step.for_model("back-implement");
    let model = ModelApi::start([
        implement(Step::say("I did nothing.")),
        rename("back", "user.js").when("fullName is missing"),
        Step::say("I cannot approve: add a comment.\nREVISE").for_model("back-review"),
        implement(Step::call("edit", edit("user.js", "exports", "// The user.\nexports")))
            .when("add a comment"),
        approve("back").when("+// The user."),
    ]);
    let task = scripted(api.pulse(&["agent", "run", "back", "Rename name"]), &model).json();

    assert_eq!(
        stages(&task["assignments"][0]),
        "plan:passed implement:passed check:failed implement:passed check:passed review:failed \
         implement:passed check:passed review:passed"
    );
    assert_eq!(api.git(&["status", "--short"]), " M user.js\n?? mine.txt");
    assert!(!task["diffs"]["api"].as_str().unwrap().contains("mine.txt"));
}
