//! Recognising anchored code by its text, for callers that cannot afford a parser.
//!
//! An excerpt is `HASH` for a whole file and `LENGTH-HASH` for some of its lines, both taken
//! without white space, so that it survives re-indenting and moving within the file.

use pulse_syntax::outline;

use super::{Anchor, AnchorState, Verifications};
use crate::knowledge::hash;

/// A non-blank line: its indentation, and its range in the text once white space is removed.
struct Line {
    indent: usize,
    start: usize,
    end: usize,
}

pub(super) fn of(path: &str, text: &str, symbol: Option<&str>) -> String {
    let mut declarations = symbol.map(|_| outline(path, text)).unwrap_or_default();
    declarations.retain(|declaration| symbol.is_some_and(|name| declaration.is_named(name)));
    let [only] = declarations.as_slice() else { return hash(&strip_whitespace(text.lines()).0) };

    let lines = text.lines().take(only.end_line as usize).skip(only.start_line as usize - 1);
    let (stripped, _) = strip_whitespace(lines);
    format!("{}-{}", stripped.len(), hash(&stripped))
}

pub(super) fn compare(anchor: &Anchor, verifications: &Verifications, text: &str) -> AnchorState {
    if anchor.plain_symbol().is_some_and(|name| !text.contains(name)) {
        return AnchorState::Missing;
    }
    let stripped = strip_whitespace(text.lines());
    verifications.state(anchor, |it| it.excerpt.as_ref().is_some_and(|it| is_in(it, &stripped)))
}

fn is_in(excerpt: &str, (stripped, lines): &(String, Vec<Line>)) -> bool {
    let Some((length, wanted)) = excerpt.split_once('-') else { return hash(stripped) == excerpt };
    let Ok(length) = length.parse::<u32>() else { return false };
    lines.iter().any(|first| {
        let end = first.start + length as usize;
        let Ok(last) = lines.binary_search_by_key(&end, |line| line.end) else { return false };
        // In a language such as Python, a more indented next line means that the block has grown.
        let block_continues = lines.get(last + 1).is_some_and(|next| next.indent > first.indent);
        !block_continues && hash(&stripped[first.start..end]) == wanted
    })
}

fn strip_whitespace<'a>(text: impl Iterator<Item = &'a str>) -> (String, Vec<Line>) {
    let (mut stripped, mut lines) = (String::new(), Vec::new());
    for line in text.filter(|line| !line.trim().is_empty()) {
        let start = stripped.len();
        stripped.extend(line.split_whitespace());
        let indent = line.len() - line.trim_start().len();
        lines.push(Line { indent, start, end: stripped.len() });
    }
    (stripped, lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str = "def other():\n    pass\n\ndef refresh(token):\n    return token + 1\n";

    fn is_unchanged_in(edit: &str) -> bool {
        is_in(&of("a.py", BEFORE, Some("refresh")), &strip_whitespace(edit.lines()))
    }

    #[test]
    fn moving_and_respacing_leave_the_excerpt_fresh() {
        let moved = "def refresh( token ):\r\n\treturn token+1\r\n\r\ndef renamed():\r\n\tpass\r\n";
        assert!(is_unchanged_in(moved));
    }

    #[test]
    fn edits_additions_and_removal_are_seen() {
        assert!(!is_unchanged_in(&BEFORE.replace("+ 1", "+ 12")));
        assert!(!is_unchanged_in(&format!("{BEFORE}    log(token)\n")));
        assert!(!is_unchanged_in("def other():\n    pass\n"));
    }
}
