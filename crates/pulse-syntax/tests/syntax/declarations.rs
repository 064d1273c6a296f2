use pulse_syntax::{Declaration, Import, doc_sections, imports, outline};

use crate::fixtures;

fn describe(declaration: &Declaration) -> String {
    let Declaration { qualified_name, kind, line, start_line, end_line, doc, .. } = declaration;
    let doc = doc.as_ref().map(|doc| format!("  // {doc}")).unwrap_or_default();
    format!("{start_line}..{end_line} @{line} {} {qualified_name}{doc}\n", kind.as_str())
}

#[test]
fn each_language_declares_what_its_fixture_does() {
    let mut all = String::new();
    for (name, text) in fixtures() {
        all += &format!("\n# {name}\n");
        all.extend(outline(&name, &text).iter().map(describe));
    }
    insta::assert_snapshot!("outlines", all);
}

#[test]
fn line_endings_change_no_declaration() {
    for (name, text) in fixtures() {
        assert_eq!(outline(&name, &text.replace('\n', "\r\n")), outline(&name, &text), "{name}");
    }
}

#[test]
fn both_sides_of_a_merge_conflict_are_declared() {
    let text = "fn before() {}\n<<<<<<< HEAD\nfn during() {}\n=======\nfn after() {}\n>>>>>>> b\n";
    let names: Vec<_> = outline("a.rs", text).into_iter().map(|found| found.name).collect();
    assert_eq!(names, ["before", "during", "after"]);
}

#[test]
fn a_name_may_be_qualified_in_any_style() {
    let send = outline("a.rs", "impl Client { fn send() {} }").remove(0);
    for name in ["send", "Client.send", "Client::send", "Client#send"] {
        assert!(send.is_named(name), "{name}");
    }
    for name in ["end", "lient.send", "Server.send", "Client"] {
        assert!(!send.is_named(name), "{name}");
    }
}

#[test]
fn imports_are_found_wherever_they_stand() {
    let cases = [
        (
            "a.ts",
            "import a from 'a/x';\nexport * from '../b';\nconst f = () => require('c');",
            "a/x ../b c",
        ),
        ("a.py", "import a\nfrom .b import x\ndef f(): import c.d as e\n", "a .b c.d"),
        ("a.rs", "use a::{x, y};\nextern crate b;\nfn f() { use c::*; }", "a b c"),
        ("a.go", "package p; import \"a/x\"\nimport (y \"b\"\n\"c\")", "a/x b c"),
        ("A.java", "import a.X;\nimport b.c.*;\nimport static d.Y.z;", "a b.c d.Y"),
    ];
    for (path, text, modules) in cases {
        let expected = modules
            .split(' ')
            .zip(1..)
            .map(|(module, line)| Import { module: module.into(), line });
        assert_eq!(imports(path, text), expected.collect::<Vec<_>>(), "{path}");
    }
}

#[test]
fn a_section_of_a_document_holds_its_subsections() {
    let sections =
        doc_sections("a.md", "# Guide\n## Install\nRun.\n### Linux\nApt.\n\n## Use\nAsk.\n");
    let extents: Vec<_> =
        sections.iter().map(|it| (it.qualified.as_str(), it.start_line, it.end_line)).collect();
    let expected = [
        ("Guide", 1, 8),
        ("Guide > Install", 2, 5),
        ("Guide > Install > Linux", 4, 5),
        ("Guide > Use", 7, 8),
    ];
    assert_eq!(extents, expected);
}
