use pulse_syntax::fingerprint;

fn is_same(path: &str, symbol: Option<&str>, before: &str, after: &str) -> bool {
    let of = |text| fingerprint(path, text, symbol).expect("the symbol is there");
    of(before) == of(after)
}

#[test]
fn reformatting_is_no_change() {
    let cases = [
        ("a.ts", "const f = x => g('a', x)", "// Why.\r\nconst f = (x) =>\r\n  g(\"a\", x,);\r\n"),
        (
            "a.py",
            "def f(a):\n  return a + 'x'\n",
            "def f(\n    a,\n):\n    return (\n        a + \"x\"\n    )\n",
        ),
        ("a.rs", "fn f(a:u8)->u8{a+1}", "/// Doc.\nfn f(\n    a: u8,\n) -> u8 {\n    a + 1\n}\n"),
        ("a.go", "package a\nfunc f() { g(); h() }", "package a\n\nfunc f() {\n\tg()\n\th()\n}\n"),
        ("a.lua", "function f(a)\n  return a+1\nend", "function f( a )\n\treturn a + 1\nend\n"),
    ];
    for (path, before, after) in cases {
        assert!(is_same(path, Some("f"), before, after), "{path}");
        assert!(is_same(path, None, before, after), "{path}");
    }
}

#[test]
fn a_change_of_meaning_is_a_change() {
    let cases = [
        ("a.js", "const f = () => (a + b) * c", "const f = () => a + b * c"),
        ("a.js", "const f = () => g", "const f = () => g()"),
        ("a.js", "function f() { a(); b() }", "function f() { b(); a() }"),
        ("a.js", "const f = 'a b'", "const f = 'ab'"),
        ("a.js", "const f = ' '", "const f = ''"),
        ("a.py", "def f():\n  if a:\n    b()\n    c()\n", "def f():\n  if a:\n    b()\n  c()\n"),
        ("a.py", "@cached\ndef f(): pass\n", "def f(): pass\n"),
        ("a.rs", "const f: u8 = 15;", "const f: u8 = 30;"),
        ("a.go", "package a\nconst f = 15", "package a\nconst f = 30"),
        ("a.c", "#define f 15\n", "#define f 30\n"),
    ];
    for (path, before, after) in cases {
        assert!(!is_same(path, Some("f"), before, after), "{after}");
        assert!(!is_same(path, None, before, after), "{after}");
    }
}

#[test]
fn moving_within_a_file_is_no_change() {
    let (a, b) = ("export function a() {}\n", "export function b() {}\n");
    assert!(is_same("a.ts", None, &format!("{a}{b}"), &format!("{b}{a}")));
    assert!(is_same("a.ts", Some("a"), a, &format!("{b}\n\n{a}")));
    assert!(!is_same("a.ts", None, a, &format!("{b}{a}")));
    let (a, b) = ("#[inline]\nfn a() {}\n", "fn b() {}\n");
    assert!(is_same("a.rs", None, &format!("{a}{b}"), &format!("{b}{a}")));
}

#[test]
fn headings_and_keys_are_symbols_too() {
    assert!(is_same("a.md", Some("Use"), "# A\nx\n## Use\ny\n", "# A\nz\n## Use\ny\n"));
    assert!(!is_same("a.yml", Some("port"), "port: 1\n", "port: 2\n"));
}

#[test]
fn a_symbol_that_only_a_grammar_finds_has_a_fingerprint() {
    let cart = |total: u32| format!("class Cart {{\n  int total() => {total};\n}}\n");
    assert!(!is_same("a.dart", Some("Cart.total"), &cart(1), &cart(2)));
}

#[test]
fn a_symbol_that_is_gone_has_no_fingerprint() {
    assert_eq!(fingerprint("a.py", "def refresh(): pass\n", Some("fresh")), None);
}

/// People commit fingerprints, so a new grammar or hash must not move them unnoticed.
#[test]
fn stored_fingerprints_stay_valid() {
    let line = |(name, text): (String, String)| {
        format!("{name} {}\n", fingerprint(&name, &text, None).expect("a file has a fingerprint"))
    };
    insta::assert_snapshot!(
        "fingerprints",
        crate::fixtures().into_iter().map(line).collect::<String>()
    );
}
