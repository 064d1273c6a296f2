use harness::{Sandbox, column};
use serde_json::json;

use super::{filler, paths, project, search};

#[test]
fn the_last_function_of_a_large_file_is_found_fetched_and_listed_by_impact() {
    let sandbox = Sandbox::new();
    let large = format!(
        "from tax import levy\n\n\n{}def settle_ledger(total):\n    return levy(total)\n",
        filler(2000)
    );
    let repo = project(
        &sandbox,
        &[("core.py", &large), ("tax.py", "def levy(total):\n    return total\n")],
    );
    assert!(large.len() > 600_000, "it spans two parses");

    let hit = search(&repo, &["settle ledger"])["results"][0].take();
    assert_eq!((&hit["title"], &hit["startLine"]), (&json!("settle_ledger"), &json!(10_004)));
    let page = repo.pulse(&["context", "get", hit["id"].as_str().unwrap()]).json();
    assert!(page["content"].as_str().unwrap().trim_end().ends_with("return levy(total)"), "{page}");
    assert!(
        column(&repo.pulse(&["impact", "levy"]).json()["affected"], "path").contains(&"core.py")
    );
    assert_eq!(paths(&repo, &["levy"]), ["tax.py", "core.py"]);

    repo.pulse(&["settings", "set", "autoIndex", "false"]).ok();
    repo.write("core.py", large.replace("levy(total)", "levy(total * 2)"));
    assert_eq!(search(&repo, &["settle ledger"])["results"][0]["stale"], true);
    repo.pulse(&["index"]).ok();
    assert_eq!(
        search(&repo, &["total * 2", "--exact"])["results"][0]["matches"][0]["line"],
        10_005
    );
}

#[test]
fn a_skipped_file_is_named_when_the_query_names_it() {
    let sandbox = Sandbox::new();
    let repo = project(
        &sandbox,
        &[("route_planner.py", &filler(10)), ("rates.csv", "zone,rate\n"), ("a.py", "rates = 1\n")],
    );
    repo.pulse(&["settings", "set", "maxFileSize", "1000"]).ok();
    let warnings = |query| search(&repo, &[query])["warnings"].take();

    assert_eq!(
        warnings("where does the route planner start"),
        json!([
            "app: route_planner.py matches by name, but is not indexed (over maxFileSize); to include it, run `pulse settings set maxFileSize BYTES`"
        ])
    );
    assert!(warnings("rates.csv zones")[0].as_str().unwrap().contains("extensions .csv"));
    assert_eq!(warnings("how are shipping rates rounded"), json!([]));
}

#[test]
fn any_text_is_searched_unless_it_is_known_to_be_data() {
    let sandbox = Sandbox::new();
    let text = [
        (
            "mapper/Orders.xml",
            "<mapper>\n<select id=\"findOverdue\">SELECT 1</select>\n</mapper>\n",
            "findOverdue",
        ),
        ("ui/Main.xaml", "<Button x:Name=\"CheckoutButton\" />\n", "CheckoutButton"),
        ("plan.org", "* Rollout\nCanaries go first.\n", "canaries"),
        ("paper.tex", "\\section{Convergence}\n", "convergence"),
        ("example.env", "SMTP_RELAY=localhost\n", "SMTP_RELAY"),
        ("theme/cart.liquid", "{{ basket_badge }}\n", "basket_badge"),
        ("PAYROLL.cob", "PROGRAM-ID. WAGES.\n", "wages"),
        ("Brewfile", "brew 'imagemagick'\n", "imagemagick"),
    ];
    let data = [
        ("a.csv", "beacon,1\n"),
        ("a.log", "beacon\n"),
        ("a.json", "[\"beacon\"]"),
        ("a.xyz", "beacon 1024 2048 4096\n"),
        ("prod.env", "beacon=1\n"),
    ];
    let repo = project(&sandbox, &[&text.map(|(path, text, _)| (path, text))[..], &data].concat());

    for (path, _, query) in text {
        assert_eq!(paths(&repo, &[query]), [path]);
    }
    assert_eq!(search(&repo, &["canaries"])["results"][0]["title"], "Rollout");
    assert_eq!(paths(&repo, &["beacon"]), [""; 0]);
}

#[test]
fn a_notebooks_cells_are_found_on_their_lines_and_its_outputs_are_not() {
    let sandbox = Sandbox::new();
    let output = json!({"output_type": "stream", "text": ["zeppelin\n"], "data": {"image/png": "A".repeat(300_000)}});
    let notebook = json!({"nbformat": 4, "metadata": {}, "cells": [
        {"cell_type": "markdown", "source": "Churn by \"cohort\"\nand month"},
        {"cell_type": "code", "outputs": [output], "source": ["def retention_curve(rows):\n", "    return rows\n"]},
    ]});
    let pretty = serde_json::to_string_pretty(&notebook).unwrap();
    let repo = project(
        &sandbox,
        &[("a.ipynb", &pretty), ("b.ipynb", &notebook.to_string()), ("broken.ipynb", "{")],
    );

    assert_eq!(paths(&repo, &["retention_curve"]).len(), 2);
    let hit = search(&repo, &["retention_curve", "--only-path", "a.ipynb"])["results"][0].take();
    let line = pretty.lines().position(|line| line.contains("def retention")).unwrap() + 1;
    assert_eq!((&hit["title"], &hit["startLine"]), (&json!("retention_curve"), &json!(line)));
    assert_eq!(paths(&repo, &["cohort"]).len(), 2);
    assert_eq!(paths(&repo, &["zeppelin"]), [""; 0]);
}

#[test]
fn a_comment_in_gbk_is_found_and_shown_readably() {
    let sandbox = Sandbox::new();
    let repo = project(&sandbox, &[("a.c", "int a;\n")]);
    repo.write(
        "order.c",
        b"// \xbc\xc6\xcb\xe3\xb6\xa9\xb5\xa5\xb5\xc4\xd7\xdc\xbc\xdb\xb8\xf1\nint total;\n",
    );
    assert_eq!(
        search(&repo, &["订单"])["results"][0]["excerpt"],
        "// 计算订单的总价格\nint total;"
    );
}

#[test]
fn a_repositorys_language_is_that_of_its_programs() {
    let sandbox = Sandbox::new();
    let files = [
        "src/a.ts",
        "src/b.ts",
        "src/c.ts",
        "docs/a.html",
        "docs/b.html",
        "docs/c.html",
        "docs/d.html",
    ];
    let repo = project(&sandbox, &files.map(|path| (path, "text\n")));
    let map = repo.pulse(&["context", "map"]).ok().stdout;
    assert!(map.contains("TypeScript") && !map.contains("HTML"), "{map}");
}

#[test]
fn among_many_records_a_new_one_is_indexed_as_it_is_added() {
    let sandbox = Sandbox::new();
    let repo = project(&sandbox, &[("a.py", "a = 1\n")]);
    repo.pulse(&["settings", "set", "autoIndex", "false"]).ok();
    let add = |title| {
        repo.pulse(&["knowledge", "add", "--type", "fact", "--title", title, "--body", "So."])
            .json()
    };
    let first = add("First");
    let file = std::path::Path::new(first["file"].as_str().unwrap());
    let text = std::fs::read_to_string(file).unwrap();
    for n in 0..100 {
        let copy = text.replace(first["id"].as_str().unwrap(), &format!("copy-{n}"));
        std::fs::write(file.with_file_name(format!("copy-{n}.md")), copy).unwrap();
    }
    repo.pulse(&["index"]).ok();
    let current = sandbox.pulse_home().join("index/shop/v2");
    let meta =
        current.join(std::fs::read_to_string(current.join("current")).unwrap()).join("meta.json");
    let before = std::fs::read(&meta).unwrap();

    add("Zeppelins moor at dawn");
    assert_ne!(std::fs::read(&meta).unwrap(), before);
    assert_eq!(
        column(&search(&repo, &["zeppelins"])["results"], "title"),
        ["Zeppelins moor at dawn"]
    );
    assert_eq!(paths(&repo, &["a = 1", "--exact"]), ["a.py"]);
}
