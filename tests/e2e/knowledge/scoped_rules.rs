//! Rules that apply to some paths only.

use std::fs;

use harness::fixtures::system::shop;
use harness::mcp::Mcp;
use harness::{Repo, Run, Sandbox, column};
use serde_json::{Value, json};

use super::{add, hook, id_of};

const CODE: &[(&str, &str)] = &[("web/src/cart.tsx", ""), ("worker/jobs.py", "")];

fn rule(repo: &Repo, title: &str, paths: &str) -> Value {
    add(repo, "rule", title, "Do it well.").args(["--paths", paths]).json()
}

fn rules(repo: &Repo, paths: &[&str]) -> Run {
    repo.pulse(&["context", "rules"]).args(paths)
}

fn titles(run: Run) -> String {
    column(&run.json()["rules"], "title").join(", ")
}

fn import(repo: &Repo) -> Value {
    repo.pulse(&["knowledge", "import", "--detect", "--yes"]).json()
}

#[test]
fn rules_are_chosen_by_the_paths_asked_about_or_else_by_the_working_directory() {
    let sandbox = Sandbox::new();
    let (app, api) = (sandbox.repo("app", CODE), sandbox.repo("api", &[]));
    shop(&sandbox, &[&app, &api]);
    rule(&app, "All", "");
    rule(&app, "Scripts", "*.{ts,tsx}");
    rule(&app, "Web", "web/**");
    rule(&api, "Routes", "routes/");

    assert_eq!(titles(rules(&app, &[])), "All");
    assert_eq!(titles(rules(&app, &[]).cwd(app.path("web/src"))), "All, Web");
    assert_eq!(titles(rules(&app, &["web/src/cart.tsx"])), "All, Scripts, Web");
    assert_eq!(titles(rules(&app, &["worker/jobs.py", "web/new.css"])), "All, Web");
    assert_eq!(titles(rules(&app, &["worker"])), "All, Scripts");
    for path in ["src/a.css", "web/src/a.css", "app:web/a.css"] {
        assert_eq!(titles(rules(&app, &[path]).cwd(app.path("web"))), "All, Web", "{path}");
    }
    assert_eq!(titles(rules(&app, &["../api/routes/a.go"])), "Routes");
    assert_eq!(titles(rules(&app, &["."]).cwd(app.path(".."))), "Routes, All, Scripts, Web");

    let found = rules(&app, &["/nowhere/a.ts"]).json();
    assert_eq!(
        json!([found["otherPaths"], found["otherRepos"], found["warnings"]]),
        json!([
            [{"paths": ["*.{ts,tsx}"], "rules": 1}, {"paths": ["web/**"], "rules": 1}],
            [{"repo": "api", "rules": 1}],
            ["/nowhere/a.ts is in no repository of the project, and was ignored"],
        ])
    );
    let map = hook(&app, "claude", json!({"hook_event_name": "SessionStart"}));
    assert!(map.contains("1 rule applies here"), "{map}");
    assert!(map.contains("also has 2 rules for *.{ts,tsx}, web/**"), "{map}");
}

#[test]
fn paths_are_checked_when_given_and_never_make_a_file_unreadable() {
    let sandbox = Sandbox::new();
    let app = sandbox.repo("app", CODE);
    shop(&sandbox, &[&app]);
    for (kind, paths) in [("rule", "web/[a"), ("rule", "!web"), ("rule", "../a"), ("fact", "web")] {
        let error = add(&app, kind, "T", "B").args(["--paths", paths]).error();
        assert_eq!(error["details"], json!(["paths"]), "{error}");
    }
    let added = rule(&app, "Web", "web/**, *.{ts,tsx}");
    assert_eq!(added["paths"], json!(["web/**", "*.{ts,tsx}"]));
    let edited = app.pulse(&["knowledge", "edit", id_of(&added), "--paths", ""]).json();
    assert_eq!(edited["paths"], json!([]));

    let folder = sandbox.pulse_home().join("projects/shop/knowledge");
    for (name, paths) in [("Broken", "web/[a"), ("Map", "{from: a}"), ("Python", "*.py, *.pyi")] {
        let text = format!("---\ntype: rule\ntitle: {name}\nPaths: {paths}\n---\nText.\n");
        fs::write(folder.join(format!("{name}.md")), text).unwrap();
    }
    let found = rules(&app, &[]).json();
    assert_eq!(column(&found["rules"], "title"), ["Broken", "Map", "Web"]);
    assert!(found["warnings"][0].as_str().unwrap().contains("Broken.md"), "{found}");
    assert!(titles(rules(&app, &["worker/jobs.py"])).contains("Python"));
}

#[test]
fn imported_rules_keep_the_scope_of_their_files() {
    let files = [
        (".claude/CLAUDE.md", "One.\n", json!([])),
        (
            ".claude/rules/a.md",
            "---\npaths:\n  - \"src/**\"\n  - **/*.sql\n---\nTwo.\n",
            json!(["src/**", "**/*.sql"]),
        ),
        (
            ".cursor/rules/a.mdc",
            "---\ndescription: UI: style\nglobs: *.{ts,tsx}, web/**\nalwaysApply: false\n---\nThree.\n",
            json!(["*.{ts,tsx}", "web/**"]),
        ),
        (
            ".cursor/rules/b.mdc",
            "---\nglobs: [\"*.py\"]\nalwaysApply: true\n---\nFour.\n",
            json!([]),
        ),
        (
            ".cursor/rules/c.mdc",
            "\u{feff}---\r\ndescription:\r\nglobs: [*.go, !*_test.go]\r\n---\r\nFive.\r\n",
            json!(["*.go"]),
        ),
        (
            ".cursor/rules/d.mdc",
            "---\ndescription:\nglobs:\nalwaysApply: false\n---\nSix.\n",
            json!([]),
        ),
        (
            ".github/instructions/a.instructions.md",
            "---\napplyTo: '**/*.rb,**/*.erb'\n---\nSeven.\n",
            json!(["**/*.rb", "**/*.erb"]),
        ),
        (
            ".github/instructions/b.instructions.md",
            "---\napplyTo: \"**\"\n---\nEight.\n",
            json!([]),
        ),
        ("app/[slug]/CLAUDE.md", "Nine.\n", json!(["app/[[]slug[]]/**"])),
        ("web/.cursor/rules/a.mdc", "---\nglobs: *.tsx\n---\nTen.\n", json!(["web/**/*.tsx"])),
        ("web/AGENTS.md", "The same.\n", json!(["web/**"])),
        ("worker/AGENTS.md", "The same.\n", json!(["worker/**"])),
    ];
    let sandbox = Sandbox::new();
    let app = sandbox.repo("app", &files.each_ref().map(|(path, text, _)| (*path, *text)));
    shop(&sandbox, &[&app]);

    let offers = import(&app);
    for (path, _, paths) in &files {
        let offer = offers.as_array().unwrap().iter().find(|offer| offer["path"] == *path).unwrap();
        assert_eq!(
            app.pulse(&["knowledge", "show", id_of(offer)]).json()["paths"],
            *paths,
            "{path}"
        );
    }
    assert_eq!(import(&app), offers);
    let in_worker = titles(rules(&app, &[]).cwd(app.path("worker")));
    assert!(in_worker.contains("worker/AGENTS.md") && !in_worker.contains("web/"), "{in_worker}");
    assert!(titles(rules(&app, &["app/[slug]/page.tsx"])).contains("[slug]/CLAUDE.md"));
}

#[test]
fn importing_again_follows_the_files_scope_unless_the_record_was_edited() {
    let sandbox = Sandbox::new();
    let file = ".cursor/rules/a.mdc";
    let app = sandbox.repo("app", &[(file, "Text.\n")]);
    shop(&sandbox, &[&app]);
    let offers = import(&app);
    let paths_after_import = || {
        import(&app);
        app.pulse(&["knowledge", "show", id_of(&offers[0])]).json()["paths"].clone()
    };

    app.write(file, "---\nglobs: web/**\n---\nText.\n");
    assert_eq!(paths_after_import(), json!(["web/**"]));
    app.pulse(&["knowledge", "edit", id_of(&offers[0]), "--paths", "mine/**"]).ok();
    assert_eq!(paths_after_import(), json!(["mine/**"]));
}

#[test]
fn the_tool_takes_paths_and_its_pages_join_into_the_whole_text() {
    let sandbox = Sandbox::new();
    let app = sandbox.repo("app", CODE);
    shop(&sandbox, &[&app]);
    let long = "Écrivez des phrases courtes.\n".repeat(1_500);
    add(&app, "rule", "Web", "-").args(["--paths", "web"]).stdin(long.clone()).ok();
    let mut server = Mcp::start(app.pulse(&["mcp"]));

    assert_eq!(
        server.call("context_rules", json!({})),
        "No rules apply here.\n\nOther paths have rules of their own (pass paths): web (1)"
    );
    let (mut pages, mut offset) = (Vec::new(), Some(0));
    while offset.is_some() {
        let page = server.call("context_rules", json!({"paths": ["web/a.ts"], "offset": offset}));
        let (text, more) = page.rsplit_once("\n(").unwrap_or((&page, ""));
        offset = more.trim_end_matches(')').rsplit(' ').next().unwrap().parse::<usize>().ok();
        pages.push(text.to_owned());
    }
    assert!(pages.len() == 3 && pages.iter().all(|page| page.len() <= 16_000));
    assert_eq!(pages.concat(), format!("## Web (app; web)\n{}", long.trim()));
}

#[test]
fn reading_a_file_brings_word_of_its_rules_once_unless_the_agent_loads_them_itself() {
    let sandbox = Sandbox::new();
    let files = [CODE, &[("web/CLAUDE.md", "Use hooks.\n"), ("docs/a.md", "")]].concat();
    let (app, api) = (sandbox.repo("app", &files), sandbox.repo("api", &[("main.go", "")]));
    shop(&sandbox, &[&app, &api]);
    import(&app);
    rule(&app, "All", "");
    rule(&app, "Scripts", "*.tsx");
    rule(&api, "Routes", "");
    add(&api, "rule", "Jobs", "Text.").args(["--anchor", "app:worker/jobs.py"]).ok();
    let read = |runtime: &str, path: &str| {
        let command = json!({"command": format!("cat {path}")});
        let event =
            json!({"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": command});
        let told = hook(&app, runtime, event);
        Vec::from_iter(told.split('"').skip(1).step_by(2).map(str::to_owned))
    };

    assert_eq!(read("claude", "docs/a.md"), [""; 0]);
    assert_eq!(read("claude", "web/src/cart.tsx"), ["Scripts"]);
    assert_eq!(read("claude", "web/src/cart.tsx"), [""; 0]);
    assert_eq!(read("claude", "worker/jobs.py"), ["Jobs"]);
    assert_eq!(read("claude", "../api/main.go"), ["Routes"]);
    assert_eq!(read("codex", "web/src/cart.tsx"), ["Instructions in web/CLAUDE.md", "Scripts"]);
}
