use pulse_syntax::{Chunk, ChunkKind, chunk};

/// Each chunk as `first-last title`.
fn shape(chunks: &[Chunk]) -> Vec<String> {
    let describe = |chunk: &Chunk| {
        format!("{}-{} {}", chunk.start_line, chunk.end_line, chunk.title.as_deref().unwrap_or("·"))
    };
    chunks.iter().map(describe).collect()
}

/// A Python function of `rows` rows and about 40 bytes a row, then a blank row.
fn function(indent: &str, name: &str, rows: usize) -> String {
    let body = format!("{indent}    total = total + price_of(line)\n").repeat(rows - 1);
    format!("{indent}def {name}():\n{body}\n")
}

#[test]
fn a_function_that_fits_is_never_cut() {
    let text = [function("", "a", 30), function("", "b", 60), function("", "c", 30)].concat();
    assert_eq!(shape(&chunk("a.py", &text)), ["1-30 a", "32-91 b", "93-122 c"]);
}

#[test]
fn small_declarations_share_a_chunk_named_for_the_longest() {
    let text = ["LIMIT = 1\n".into(), function("", "a", 2), function("", "b", 4)].concat();
    let chunks = chunk("a.py", &text);
    assert_eq!(shape(&chunks), ["1-8 b"]);
    let names: Vec<_> = chunks[0].declarations.iter().map(|found| &found.name).collect();
    assert_eq!(names, ["LIMIT", "a", "b"]);
}

#[test]
fn a_large_class_is_cut_between_its_methods() {
    let methods = ["a", "b", "c"].map(|name| function("    ", name, 40)).concat();
    let text = format!("class Cart:\n{methods}{}", function("", "after", 3));
    let expected = ["1-41 Cart", "43-82 Cart.b", "84-123 Cart.c", "125-127 after"];
    assert_eq!(shape(&chunk("a.py", &text)), expected);
}

#[test]
fn a_large_function_is_cut_at_blank_lines_and_keeps_its_title() {
    let paragraph = "    total = total + price_of(line)\n".repeat(40) + "\n";
    let text = format!("def long():\n{}", paragraph.repeat(2));
    assert_eq!(shape(&chunk("a.py", &text)), ["1-41 long", "43-82 long"]);
}

#[test]
fn markdown_is_cut_at_headings_but_not_in_code() {
    let text = "---\ntitle: x\n---\n# Guide\n\n## Install\nRun it.\n```sh\n# no heading\n```\n\
                ### On `Linux`\nUse apt.\n\nUsage\n-----\nAsk.\n";
    let chunks = chunk("README.md", text);
    let expected = [
        "1-3 ·",
        "4-10 Guide > Install",
        "11-12 Guide > Install > On Linux",
        "14-16 Guide > Usage",
    ];
    assert_eq!(shape(&chunks), expected);
    assert!(chunks.iter().all(|chunk| chunk.kind == ChunkKind::Doc));
}

#[test]
fn underlined_headings_take_their_level_from_their_order() {
    let text = "=====\nGuide\n=====\nHello.\n\nInstall\n-------\nRun.\n\nUsage\n-----\nAsk.\n";
    for path in ["guide.rst", "guide.txt"] {
        assert_eq!(
            shape(&chunk(path, text)),
            ["1-4 Guide", "6-8 Guide > Install", "10-12 Guide > Usage"]
        );
    }
}

#[test]
fn asciidoc_is_cut_at_headings_but_not_in_listings() {
    let text = "= Guide\nHello.\n----\n== no heading\n----\n== Install\nRun.\n";
    assert_eq!(shape(&chunk("guide.adoc", text)), ["1-5 Guide", "6-7 Guide > Install"]);
}

#[test]
fn configuration_is_cut_at_its_top_level_keys() {
    let entries = "  - name: a rather long entry in a list\n".repeat(40);
    let chunks = chunk("ci.yml", &format!("build:\n{entries}# Ships it.\ndeploy:\n{entries}"));
    assert_eq!(shape(&chunks), ["1-41 build", "42-83 deploy"]);
    assert_eq!(chunks[0].kind, ChunkKind::Config);
}

#[test]
fn deep_nesting_overflows_no_stack() {
    let nested = |open: &str, close: &str| open.repeat(5000) + &close.repeat(5000);
    for (path, text) in [("a.js", nested("function f(){", "}")), ("a.py", nested("(", ")"))] {
        assert_eq!(chunk(path, &text).len(), 1);
        assert!(pulse_syntax::fingerprint(path, &text, None).is_some());
    }
}
