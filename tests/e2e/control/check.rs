//! `pulse policy check`.

use std::fs;

use harness::{Sandbox, column};
use serde_json::json;

use super::{CART, MANIFEST, example, web};

#[test]
fn a_branch_is_checked_from_its_merge_base() {
    let sandbox = Sandbox::new();
    let repo = web(&sandbox);
    repo.git(&["branch", "work"]);
    repo.write("README.md", "Changed on main, and not by this branch.\n");
    repo.commit("Describe");
    repo.git(&["switch", "--quiet", "work"]);
    repo.write("package.json", MANIFEST.replace("react", "left-pad"));
    repo.git(&["mv", "deploy/prod.yaml", "src/prod.yaml"]);
    repo.commit("Pad");
    let check = |arguments: &[&str]| {
        repo.pulse(&["policy", "check", "--policy"]).arg(example("feature")).args(arguments)
    };
    assert_eq!(check(&[]).json(), json!({"files": 0, "violations": []}));

    repo.write("src/cart.ts", format!("{CART}import '@legacy/ui';\n"));
    repo.write("notes é.md", "");
    assert_eq!(
        check(&["--diff", "main"]).fails().stdout,
        "✗ deploy/prod.yaml is not among the paths that this task may write  write.allow\n\
         ✗ notes é.md is not among the paths that this task may write  write.allow\n\
         ✗ package.json would depend on `left-pad`, and `left-pad` is forbidden  dependencies.deny\n\
         ✗ src/cart.ts would import `@legacy/ui`, and `@legacy/*` is forbidden  dependencies.deny\n\
         \n\
         4 violations in 5 changed files\n"
    );
    let committed = check(&["--diff", "main..work", "--json"]).fails().json();
    assert_eq!(column(&committed["violations"], "path"), ["deploy/prod.yaml", "package.json"]);
    assert_eq!(check(&["--diff", "nowhere"]).error()["code"], "invalid_input");
}

#[test]
fn a_policy_may_be_added_but_not_changed() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("new", &[]);
    repo.write("policy.yaml", fs::read(example("feature")).unwrap());
    repo.write("src/a.ts", "");
    let check = || repo.pulse(&["policy", "check", "--policy", "policy.yaml", "--json"]);
    assert_eq!(check().ok().json()["files"], 2);

    repo.commit("Start");
    repo.write("policy.yaml", "");
    assert_eq!(column(&check().fails().json()["violations"], "rule"), ["protected"]);
}
