//! Finds the expressions in a component's markup: `{{ total }}`, `@click="empty"`, `<Basket />`.
//!
//! Each is then parsed alone, so that one which is not JavaScript spoils no other.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// A template syntax.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Markup {
    Vue,
    Angular,
    /// Expressions in single braces, as in Svelte and Astro.
    Braces,
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

// Each pattern matches what is skipped, with no group, or one expression in its only group that
// takes part. A group that is an opening bracket stands for all that it encloses.
static VUE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xs) <!--.*?--> | <script\b.*?</script | <style\b.*?</style
        | \{\{(.*?)\}\} | <([A-Z][\w.]*) | \s(?:@|:|v-)[\w.:\[\]-]*\s*=\s*(?:"([^"]*)"|'([^']*)')"#,
    )
});
static ANGULAR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?xs) <!--.*?--> | <script\b.*?</script | <style\b.*?</style
        | \{\{(.*?)\}\} | \s[\[(*][\w.@()\[\]-]+\s*=\s*(?:"([^"]*)"|'([^']*)')
        | @(?:if|else\ if|for|switch|case)\s*(\() | @let\s+\w+\s*=([^;]*)"#,
    )
});
static BRACES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?xs) \A\s*---.*?\n--- | <!--.*?--> | <script\b.*?</script | <style\b.*?</style
        | (\{) | <([A-Z][\w.]*) | \s(?:use|transition|in|out|animate):(\w+)",
    )
});

/// What comes before the expression in `#if open`, `@const n = 1` and `let item of items`.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x)\A\s* (?: \#(?:if|each|await|key) | :else\ if | @(?:html|render|attach|const[^=]*=)
        | (?:let\s+)? (?:\w+ | \([^()]*\) | \{[^{}]*\}) \s+ (?:in|of) ) \s",
    )
});

impl Markup {
    /// The byte ranges of the expressions within the bytes `within` of `text`, in order.
    pub(crate) fn expressions(self, text: &str, within: Range<usize>) -> Vec<Range<usize>> {
        let pattern = match self {
            Self::Vue => &VUE,
            Self::Angular => &ANGULAR,
            Self::Braces => &BRACES,
        };
        let (text, mut at) = (&text[..within.end], within.start);
        let mut expressions = Vec::new();
        while let Some(found) = pattern.captures_at(text, at) {
            at = found.get_match().end();
            let Some(group) = found.iter().skip(1).flatten().next() else { continue };
            let mut bytes = group.range();
            if matches!(group.as_str(), "{" | "(") {
                let Some(length) = enclosed_length(&text[bytes.start..]) else { break };
                bytes = bytes.end..bytes.end + length;
                at = bytes.end;
            }
            expressions.extend(without_keywords(text, bytes));
        }
        expressions
    }
}

/// How many bytes lie between the bracket that opens `text` and the one that closes it.
fn enclosed_length(text: &str) -> Option<usize> {
    let (open, close) = if text.starts_with('{') { (b'{', b'}') } else { (b'(', b')') };
    let mut depth = 0;
    let closing = text.bytes().position(|byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    });
    Some(closing? - 1)
}

/// `None` for a tag that holds no expression, such as `{/if}` or `{:else}`.
fn without_keywords(text: &str, mut bytes: Range<usize>) -> Option<Range<usize>> {
    let whole = &text[bytes.clone()];
    if whole.starts_with('#') {
        let names = whole.find(" as ").or_else(|| whole.find(" then "));
        bytes.end = names.map_or(bytes.end, |at| bytes.start + at);
    }
    bytes.start += OPENING.find(&text[bytes.clone()]).map_or(0, |opening| opening.end());
    let rest = text[bytes.clone()].trim();
    (!rest.is_empty() && !rest.starts_with(['/', ':', '#'])).then_some(bytes)
}
