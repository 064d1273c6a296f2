//! Finds the files, lines and symbols that a command's output names.
//!
//! A format is one row of [`FORMATS`]. Nothing here knows whether a path exists.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::{Captures, Regex};

use super::{CAUSE, Frame};

/// Tried in order on each line; the first that matches reads the line.
const FORMATS: &[&str] = &[
    // Python
    r#"File "(?<path>[^"]+)", line (?<line>[0-9]+)(?:, in (?<symbol>[^ ]+))?"#,
    // Java, Kotlin and Scala, which name a package in place of a folder
    r"at (?:[^ (]*/)?(?<package>(?:[^ .(/]+\.)*)[^ .(/]+\.(?<symbol>[^ .(/]+)\((?<path>[^ :()]+\.(?:java|kt|scala|groovy)):(?<line>[0-9]+)\)",
    // .NET
    r"at [^ (]*\.(?<symbol>[^ .(]+)\(.*\) in (?<path>.+):line (?<line>[0-9]+)",
    // Node, with and without a function; its test runner leaves out the "at"
    r"^[ \t]*(?:at )?(?:async |new )?(?<symbol>[^ ]+)(?: \[as [^ ]+\])? \((?<path>[^()].*?):(?<line>[0-9]+):[0-9]+\)",
    r"^[ \t]+at (?:async )?(?<path>[^ ].*?):(?<line>[0-9]+):[0-9]+(?: \{)?$",
    // Ruby and RSpec
    r"^[ \t#]*(?:from )?(?<path>[^:]+\.rb):(?<line>[0-9]+):in [`'](?:[^']* )?(?<symbol>[^' ]+)'",
    // Go's panics
    r"^\t(?<path>/.+\.go):(?<line>[0-9]+)",
    // tsc and MSBuild, then PHP's traces
    r"^(?:#[0-9]+)?[ \t]*(?<path>[^ ()][^()]*\.[A-Za-z]+)\((?<line>[0-9]+)(?:,[0-9]+)*\): ",
    // PHP, Perl and shell scripts
    r"(?<path>[^ ]+\.[a-z]+)(?::| on)? line (?<line>[0-9]+)",
    // The `path:line` of Rust, Go, gcc, clang, javac, Maven, pytest, Vitest and most others
    r#"(?<path>(?:file://|[A-Za-z]:\\)?[^ \t:'"`()\[\]<>,=]+\.[A-Za-z][A-Za-z0-9+]*):\[?(?<line>[0-9]+)(?:: in (?<symbol>[^ ]+))?"#,
    // A test runner's summary, which has no line
    r"^ *(?:FAILED|FAIL|ERROR) +(?<path>[^ :]+\.[A-Za-z]+)(?:::(?<symbol>[A-Za-z0-9_:]+))?(?: |\[|$)",
];
/// These say where a test is declared or a header included, before saying what broke.
const PREAMBLES: [&str; 3] = ["location: ", "test at ", "In file included from "];
/// No tool prints a frame this long, and minified source does.
const MAX_LINE_BYTES: usize = 1000;

/// The frames of `output`, the likeliest culprit first.
pub fn frames(output: &str) -> Vec<Frame> {
    let (mut errors, mut preambles, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    let mut under_warning = false;
    // gcc goes on with the chain of includes on lines of their own.
    let is_include = |line: &str| line.starts_with("from ") && line.ends_with([',', ':']);
    let is_preamble =
        |line: &str| is_include(line) || PREAMBLES.iter().any(|start| line.starts_with(start));
    let root_cause_first = output.rsplit(CAUSE).flat_map(str::lines);
    for line in root_cause_first.filter(|line| line.len() <= MAX_LINE_BYTES) {
        // rustc says "warning" on one line and where on the next.
        if line.starts_with(|first: char| first.is_ascii_alphabetic()) {
            under_warning = line.starts_with("warning");
        }
        if under_warning || line.contains(": warning") || line.contains("Warning: ") {
            warnings.extend(read_line(line));
        } else if is_preamble(line.trim_start()) {
            preambles.extend(read_line(line));
        } else {
            errors.extend(read_line(line));
        }
    }
    errors.append(&mut preambles);
    let mut found = if errors.is_empty() { warnings } else { errors };
    // Python alone prints the innermost call last.
    found
        .chunk_by_mut(|a, b| is_python_call(a) && is_python_call(b))
        .for_each(|calls| calls.reverse());
    found.sort_by_key(|frame| frame.line.is_none());
    found.into_iter().collect::<IndexSet<_>>().into_iter().collect()
}

/// The identifiers that an error message quotes, as in ``cannot find function `total` ``.
pub fn quoted_symbols(message: &str) -> Vec<&str> {
    let quoted = message.split(['\'', '"', '`', '‘', '’']).skip(1).step_by(2);
    quoted.filter_map(identifier).filter(|name| name.len() > 2).collect()
}

fn read_line(line: &str) -> Vec<Frame> {
    static COMPILED: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        FORMATS.iter().map(|format| Regex::new(format).expect("the formats are valid")).collect()
    });
    let format = COMPILED.iter().find(|format| format.is_match(line));
    format.into_iter().flat_map(|format| format.captures_iter(line)).map(frame).collect()
}

fn frame(captures: Captures) -> Frame {
    let group = |name| captures.name(name).map(|found| found.as_str());
    let folder = group("package").unwrap_or_default().replace('.', "/");
    Frame {
        path: folder + &plain_path(&captures["path"]),
        line: group("line").and_then(|line| line.parse().ok()),
        symbol: group("symbol").and_then(identifier).map(str::to_owned),
    }
}

fn plain_path(printed: &str) -> String {
    let from_url = || url::Url::parse(printed).ok()?.to_file_path().ok();
    match printed.starts_with("file://").then(from_url).flatten() {
        Some(path) => path.to_string_lossy().replace('\\', "/"),
        None => printed.replace('\\', "/"),
    }
}

/// The last part of a qualified name, unless it is a placeholder such as `<module>`.
fn identifier(qualified: &str) -> Option<&str> {
    let name = qualified.rsplit(['.', ':', '#']).next()?;
    let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && name.chars().all(pulse_base::is_identifier_char);
    is_name.then_some(name)
}

fn is_python_call(frame: &Frame) -> bool {
    frame.line.is_some() && (frame.path.ends_with(".py") || frame.path.starts_with('<'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(output: &str, expected: &[&str]) {
        let show = |frame: Frame| {
            let line = frame.line.map(|line| format!(":{line}")).unwrap_or_default();
            let symbol = frame.symbol.map(|name| format!(" {name}")).unwrap_or_default();
            format!("{}{line}{symbol}", frame.path)
        };
        assert_eq!(frames(output).into_iter().map(show).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn python_puts_the_innermost_call_first() {
        check(
            "Traceback (most recent call last):\n  File \"/my app/main.py\", line 9, in <module>\n    run()\n  File \"../lib/tax.py\", line 2, in rate\nKeyError: 'NL'",
            &["../lib/tax.py:2 rate", "/my app/main.py:9"],
        );
        check(
            "tests/test_cart.py:7: in test_total\n    total()\ncart.py:3: ZeroDivisionError\nFAILED tests/test_cart.py::Cart::test_total - Zero",
            &["cart.py:3", "tests/test_cart.py:7 test_total", "tests/test_cart.py test_total"],
        );
    }

    #[test]
    fn node_and_its_test_runners() {
        check(
            "TypeError: x\n    at Cart.total (/my app/cart.js:4:11)\n    at async /app/(shop)/a.js:8:1\n    at C:\\app\\b.js:2:3 {",
            &["/my app/cart.js:4 total", "/app/(shop)/a.js:8", "C:/app/b.js:2"],
        );
        check(
            " FAIL  src/cart.test.ts > total\n ❯ total src/cart.ts:3:9",
            &["src/cart.ts:3", "src/cart.test.ts"],
        );
        check(
            "  location: '/t.js:5:1'\n    total (/cart.js:4:3)",
            &["/cart.js:4 total", "/t.js:5"],
        );
        #[cfg(unix)]
        check("    at run (file:///my%20app/a.mjs:5:2)", &["/my app/a.mjs:5 run"]);
    }

    #[test]
    fn compilers_put_errors_before_warnings() {
        check(
            "warning: unused\n --> src/a.rs:1:5\nerror[E0425]: no `x`\n --> src/b.rs:7:9",
            &["src/b.rs:7"],
        );
        check("a.c:3:9: warning: unused\nlib/b.cpp:12:5: error: no x", &["lib/b.cpp:12"]);
        check("a.c:3:9: warning: unused", &["a.c:3"]);
        check(
            "In file included from a.h:4,\n                 from a.c:1:\nb.h:2:10: error: no x",
            &["b.h:2", "a.h:4", "a.c:1"],
        );
        check("src/my cart.ts(14,7): error TS2322: no", &["src/my cart.ts:14"]);
        check("[ERROR] /app/src/Cart.java:[12,5] cannot find symbol", &["/app/src/Cart.java:12"]);
    }

    #[test]
    fn rust_and_go_panics() {
        check(
            "thread 'main' panicked at src/cart.rs:4:5:\n   2: shop::total\n             at ./src/main.rs:9:1",
            &["src/cart.rs:4", "./src/main.rs:9"],
        );
        check(
            "main.total(...)\n\t/my app/cart.go:8 +0x1d\n    cart_test.go:12: got 3",
            &["/my app/cart.go:8", "cart_test.go:12"],
        );
    }

    #[test]
    fn the_jvm_dotnet_ruby_and_php() {
        check(
            "\tat com.shop.Cart$Line.total(Cart.java:21)\n\tat app//com.shop.MainKt.main(Main.kt:3)\n\tat Main.main(Main.java:5)",
            &["com/shop/Cart.java:21 total", "com/shop/Main.kt:3 main", "Main.java:5 main"],
        );
        check(
            "NoShare: x\n\tat Main.main(Main.java:6)\nCaused by: ByZero\n\tat Cart.share(Cart.java:3)",
            &["Cart.java:3 share", "Main.java:6 main"],
        );
        check(
            "   at Shop.Cart.Total(Int32 n) in /my app/Cart.cs:line 17",
            &["/my app/Cart.cs:17 Total"],
        );
        check(
            "lib/cart.rb:3:in 'Cart#total': divided by 0\n\tfrom app.rb:9:in `<main>'\n  # ./spec/a_spec.rb:5:in `block in run'",
            &["lib/cart.rb:3 total", "app.rb:9", "./spec/a_spec.rb:5 run"],
        );
        check(
            "Fatal error in /app/Cart.php on line 8\n#0 /app/index.php(3): total()",
            &["/app/Cart.php:8", "/app/index.php:3"],
        );
    }

    #[test]
    fn quoted_names_are_symbols_and_quoted_prose_is_not() {
        let message = "'Cart' has no attribute `shop::total`, said 'a b' and 'x'";
        assert_eq!(quoted_symbols(message), ["Cart", "total"]);
    }

    #[test]
    fn any_text_gives_only_frames_with_a_path() {
        let mut random = fastrand::Rng::with_seed(9);
        let alphabet: Vec<char> = "abc/.:()123 \n\"é\\".chars().collect();
        for _ in 0..256 {
            let text: String = (0..200).filter_map(|_| random.choice(&alphabet)).collect();
            assert!(frames(&text).iter().all(|frame| !frame.path.is_empty()));
        }
    }
}
