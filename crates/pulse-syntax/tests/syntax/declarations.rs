use pulse_syntax::{Declaration, outline};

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
