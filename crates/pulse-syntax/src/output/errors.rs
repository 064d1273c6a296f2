//! Finds the line of a program's output that says what went wrong.

use std::sync::LazyLock;

use regex::Regex;

use super::CAUSE;

const MAX_SUMMARY_BYTES: usize = 200;

/// Lines that state an error, the most specific kind first.
const ERROR_LINES: &[&str] = &[
    // An exception, by the name of its class
    r#"^(?:E +|Uncaught |Unhandled exception\. |Exception in thread "[^"]*" )?(?<text>[A-Za-z0-9_.$]*(?:Error|Exception)(?: \[[A-Z_]+\])?(?::.*)?)$"#,
    r"^.*:in [`'].*': (?<text>.*\([A-Za-z:]+\))$",
    // The message of a test in TAP's format
    r#"^failureType: .*\nerror: (?:\|-\n|['"])(?<text>.+?)['"]?$"#,
    // A compiler's diagnostic, or a panic
    r"(?:^|: |- )(?<text>(?:fatal )?error(?:\[E[0-9]+\]| [A-Z]+[0-9]+): .*)",
    r"^thread '.*panicked at .*:\n(?<text>.+)",
    r"(?:^|: )(?<text>(?:panic|fatal|(?:fatal )?error): .*)",
    // A test that failed, or anything that calls itself an error
    r"^(?:E +|--- |● )(?<text>.+)",
    r"^[0-9]+\) Failure:\n(?<text>.+?)(?: \[.*\])?:$",
    r"^(?<text>.*(?i-u:\b(?:error|fail|failed|not ok)\b).*)",
];

/// The summaries with which test runners and compilers report a failure.
static CHECK_FAILED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?-u:\b)[1-9][0-9]* (fail|failed|failing)([ ,;.]|$)",
        r"(?-u)\bFound [1-9]\d* errors?\b|\berror TS\d+",
        r"(?-u)^FAILED\b|^(--- )?FAIL\b|test result: FAILED|BUILD FAIL",
        r"^error(\[E[0-9]+\]|: could not compile)",
        r"^npm (ERR!|error)",
    ])
});

static NONE_FAILED: LazyLock<Regex> = LazyLock::new(|| any_of(&[r"(?i-u)\b0 fail(ed|ures)?\b"]));

static COMMAND_FAILED: LazyLock<Regex> = LazyLock::new(|| {
    any_of(&[
        r"(?i-u)^\[?((command|process) (exited|finished) with (exit )?code|exit code:?) [1-9]",
        r"(?i-u)^Traceback \(most recent call last\)",
    ])
});

/// The line of `output` that states an error, if one does.
pub fn stated_error(output: &str) -> Option<String> {
    static COMPILED: LazyLock<Vec<Regex>> =
        LazyLock::new(|| ERROR_LINES.iter().map(|pattern| any_of(&[pattern])).collect());
    let unindented = output.lines().map(str::trim).collect::<Vec<_>>().join("\n");
    // Of Python's chained exceptions, the last one ended the program.
    let start = unindented.rfind("Traceback (most recent call last)").unwrap_or(0);
    let text = &unindented[start..];
    // Of the JVM's, the last one is the root cause.
    let root_cause = text.rsplit_once(&format!("\n{CAUSE}")).map_or(text, |(_, root)| root);
    let stated = COMPILED.iter().find_map(|pattern| pattern.captures(root_cause)?.name("text"));
    stated.map(|line| line.as_str().to_owned())
}

/// One short line that explains a failure: the stated error, or else the last line.
pub fn summary(output: &str) -> Option<String> {
    let last_line =
        || Some(output.lines().next_back()?.trim().trim_start_matches(CAUSE).to_owned());
    let mut line = stated_error(output).or_else(last_line)?;
    line.truncate(line.floor_char_boundary(MAX_SUMMARY_BYTES));
    Some(line)
}

/// True if a test run or build reports a failure, which its exit status hides after `| tail`.
pub fn check_failed(output: &str) -> bool {
    // Passing tests may print the errors that they provoke, and then "0 failed".
    let from = NONE_FAILED.find_iter(output).last().map_or(0, |summary| summary.end());
    [&CHECK_FAILED, &COMMAND_FAILED].iter().any(|pattern| pattern.is_match_at(output, from))
}

/// True if `line` is a test runner's or compiler's report of a failure.
pub fn is_check_failure(line: &str) -> bool {
    CHECK_FAILED.is_match(line)
}

/// True if `output` reports a non-zero exit status or an uncaught Python exception.
pub fn command_failed(output: &str) -> bool {
    COMMAND_FAILED.is_match(output)
}

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&format!("(?m:{})", patterns.join(")|(?m:"))).expect("the patterns are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_summary_is_the_line_that_states_the_error() {
        for (output, expected) in [
            (
                "Traceback (most recent call last):\nKeyError: 'a'\n\nTraceback (most recent call last):\nValueError: b\nFAILED (errors=1)",
                "ValueError: b",
            ),
            (
                "    throw new TypeError(x)\nTypeError: no total\n    at a.js:1:1",
                "TypeError: no total",
            ),
            ("error[E0425]: no `x`\nerror: could not compile", "error[E0425]: no `x`"),
            ("thread 't' panicked at a.rs:1:1:\nno cart\nerror: test failed", "no cart"),
            ("a.c:1:2: error: expected ';'\nmake: *** Error 1", "error: expected ';'"),
            ("a.ts(1,2): error TS2322: no", "error TS2322: no"),
            ("a.rb:3:in `/': divided by 0 (ZeroDivisionError)", "divided by 0 (ZeroDivisionError)"),
            ("--- FAIL: TestTotal (0.00s)\nFAIL", "FAIL: TestTotal (0.00s)"),
            ("failureType: 'x'\nerror: \"no 'cart' here\"\ncode: 1", "no 'cart' here"),
            ("a.NoShareException: x\nCaused by: a.ByZeroError: y", "a.ByZeroError: y"),
            ("1) Failure:\nCart#test_sum [a.rb:5]:\n1 runs, 1 failures", "Cart#test_sum"),
            ("starting\nport is taken", "port is taken"),
        ] {
            assert_eq!(summary(output).as_deref(), Some(expected));
        }
        assert_eq!(summary(""), None);
    }
}
