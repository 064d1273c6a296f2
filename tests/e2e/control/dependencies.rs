//! Dependencies, judged on the content that an edit would produce.

use harness::Sandbox;
use serde_json::json;

use super::{Judge, example, web};

const DENIED: &str = "dependencies.deny";
const UNLISTED: &str = "dependencies.allow";

#[test]
fn a_forbidden_package_cannot_come_in_by_the_manifest() {
    let sandbox = Sandbox::new();
    let judge = Judge(&web(&sandbox), &example("feature"));
    let add = |entry: &str| {
        judge.edit("package.json", r#""react": "19""#, &format!(r#""react": "19", {entry}"#))
    };
    assert_eq!(add(r#""zod": "4""#), "none");
    for entry in [
        r#""left-pad": "1""#,
        r#""pad": "npm:left-pad@1""#,
        r#""left\u002dpad": "1""#,
        r#""@legacy/ui": "1""#,
    ] {
        assert_eq!(add(entry), DENIED, "{entry}");
    }
    assert_eq!(add(r#""left-pad": "1","#), "dependencies");
    assert_eq!(judge.edit("package.json", r#""web""#, r#""left-pad""#), "none");
}

#[test]
fn the_result_is_judged_and_not_the_text_of_the_edit() {
    let sandbox = Sandbox::new();
    let repo = web(&sandbox);
    repo.write("src/half.ts", "import pad from \"left-bad\";\r\npad();\r\n");
    repo.write("src/old.ts", "import pad from \"left-pad\";\npad(1);\n");
    repo.write("src/notes.txt", "import pad from \"left-pad\";\n");
    let judge = Judge(&repo, &example("feature"));

    assert_eq!(judge.edit("src/half.ts", "bad\";\npad", "pad\";\npad"), DENIED);
    let steps = json!([{"oldText": "\"react\"", "newText": "\"left-X\""}, {"oldText": "-X", "newText": "-pad"}]);
    assert_eq!(judge.rule("edit", json!({"path": "src/cart.ts", "edits": steps})), DENIED);
    assert_eq!(judge.patch("*** Update File: src/notes.txt\n*** Move to: src/notes.ts"), DENIED);
    assert_eq!(
        judge.edit("src/cart.ts", "import  React", "import pad from 'left-pad'; import React"),
        "dependencies"
    );
    assert_eq!(judge.edit("src/old.ts", "pad(1)", "pad(2)"), "none");
    assert_eq!(
        judge.write(
            "src/a.ts",
            "// import pad from 'left-pad'\nconst name = 'left-pad';\nimport 'left-padding';"
        ),
        "none"
    );
}

#[test]
fn every_way_of_importing_counts() {
    let sandbox = Sandbox::new();
    let policy = sandbox.write("policy.yaml", "dependencies:\n  deny: [left-pad, PyYAML, github.com/pkg/errors, org.apache.log4j, Newtonsoft.Json, monolog/monolog, jason]\n");
    let judge = Judge(&web(&sandbox), &policy);
    let files = [
        ("a.js", "const pad = require('left-pad/index.js');"),
        ("a.js", "import 'left-pad';"),
        ("a.ts", "async function f() { await import('left-pad'); }"),
        ("a.ts", "export * from 'left-pad';"),
        ("a.mjs", "import pad from './node_modules/left-pad/index.js';"),
        ("a.py", "def f():\n    from yaml.loader import Loader\n"),
        ("a.rs", "use left_pad::pad;"),
        ("a.go", "package a\nimport \"github.com/pkg/errors\""),
        ("A.java", "import org.apache.log4j.Logger;\nclass A {}"),
        ("A.cs", "using Newtonsoft.Json.Linq;"),
        ("a.vue", "<script setup>\nimport pad from 'left-pad';\n</script>"),
        ("a.svelte", "<script>\nimport pad from 'left-pad';\n</script>"),
        ("A.kt", "import org.apache.log4j.Logger\n"),
        ("a.rb", "require 'left_pad'"),
        ("a.php", "<?php\nuse Monolog\\Logger;\n"),
        ("a.ex", "defmodule A do\n  alias Jason.Encoder\nend\n"),
        ("pyproject.toml", "[project]\ndependencies = ['PyYAML>=6']"),
        ("Pipfile", "[packages]\npyyaml = '*'"),
        ("setup.py", "setup(install_requires=['pyyaml'])"),
        ("go.mod", "module a\nrequire github.com/pkg/errors v0.9.1\n"),
        ("build.gradle", "dependencies { implementation 'org.apache.log4j:core:1' }"),
        ("a.csproj", "<Project><PackageReference Include='Newtonsoft.Json'/></Project>"),
        ("composer.json", r#"{"require": {"monolog/monolog": "3"}}"#),
        ("Gemfile", "gem 'left_pad'"),
        ("mix.exs", "defp deps do\n  [{:jason, \"~> 1.4\"}]\nend"),
        ("requirements.txt", "pyyaml>=6"),
        ("Cargo.toml", "[dependencies]\npad = { package = 'left-pad', version = '1' }"),
    ];
    let let_through: Vec<_> =
        files.iter().filter(|(path, content)| judge.write(path, content) != DENIED).collect();
    assert!(let_through.is_empty(), "{let_through:?}");
}

#[test]
fn an_allow_list_forbids_only_what_is_new() {
    let sandbox = Sandbox::new();
    let repo = web(&sandbox);
    repo.write("requirements.txt", "PyYAML\n");
    repo.write("tools/__init__.py", "");
    let judge = Judge(&repo, &example("no-new-dependencies"));

    let usual = "import 'react/jsx'; import 'zod'; import 'node:fs'; import 'path'; import './cart'; import '@/cart';";
    assert_eq!(judge.write("src/a.ts", usual), "none");
    assert_eq!(
        judge.write("a.py", "import os.path, yaml\nfrom tools import x\nfrom . import y\n"),
        "none"
    );
    assert_eq!(judge.write("src/a.ts", "import 'lodash';"), UNLISTED);
    assert_eq!(judge.write("a.py", "import requests\n"), UNLISTED);
    assert_eq!(judge.edit("package.json", "19", "20"), "none");
    assert_eq!(judge.edit("package.json", "react", "preact"), UNLISTED);
}

#[test]
fn one_repository_can_be_kept_from_depending_on_another() {
    let sandbox = Sandbox::new();
    let repo = web(&sandbox);
    let billing = sandbox
        .repo("billing", &[("packages/client/package.json", r#"{"name": "@shop/invoices"}"#)]);
    let contracts =
        sandbox.repo("contracts", &[("package.json", r#"{"name": "@shop/contracts"}"#)]);
    sandbox.project("shop", &[&repo, &billing, &contracts]);
    let judge = Judge(&repo, &example("layers"));

    assert_eq!(judge.write("src/a.ts", "import '@shop/invoices/tax';"), DENIED);
    assert_eq!(judge.write("src/a.ts", "import '../../billing/src/tax';"), DENIED);
    assert_eq!(judge.edit("package.json", r#""19""#, r#""file:../billing""#), DENIED);
    assert_eq!(judge.write("src/a.ts", "import '@shop/contracts'; import './billing';"), "none");
    assert_eq!(judge.write("../contracts/openapi/orders.yaml", ""), "none");
    assert_eq!(judge.write("../billing/openapi/orders.yaml", ""), "write.allow");
}
