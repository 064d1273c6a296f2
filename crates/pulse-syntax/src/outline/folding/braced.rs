//! Finds the bodies of functions in languages that put them between braces.

use std::ops::Range;

use memchr::memchr2_iter;

use crate::lines::Lines;

/// A longer signature is not looked for.
const MAX_SIGNATURE_ROWS: usize = 24;

/// Strings and comments are not read, so a pair of braces counts only if its layout agrees.
pub(super) fn bodies(lines: &Lines, marker: &str) -> Vec<Range<usize>> {
    let (text, mut open, mut bodies) =
        (lines.text().as_bytes(), Vec::new(), Vec::<Range<_>>::new());
    for at in memchr2_iter(b'{', b'}', text) {
        if text[at] == b'{' {
            open.push(at);
        } else if let Some(opening) = open.pop()
            && let Some(rows) = rows_between(lines, opening, at)
            && signature(lines, &rows).is_some_and(|row| row.contains(marker))
            && !closes_early(lines, &rows)
        {
            while bodies.pop_if(|inner| inner.start > rows.start).is_some() {}
            bodies.push(rows);
        }
    }
    bodies
}

/// The rows between a brace that ends its row and one that starts its row.
fn rows_between(lines: &Lines, opening: usize, closing: usize) -> Option<Range<usize>> {
    let text = lines.text();
    let is_alone = text[opening + 1..].starts_with(['\n', '\r'])
        && text[..closing].trim_end_matches([' ', '\t']).ends_with('\n');
    let rows = is_alone.then(|| lines.row_at(opening) + 1..lines.row_at(closing))?;
    (!rows.is_empty()).then_some(rows)
}

/// The row that introduces `body`, and is indented as its closing brace is.
fn signature<'a>(lines: &Lines<'a>, body: &Range<usize>) -> Option<&'a str> {
    let indent = lines.indent(body.end);
    let continues = |row: &usize| {
        let text = lines.trimmed(*row);
        lines.indent(*row) > indent || text.starts_with(['{', ')']) || text == "where"
    };
    let first = (0..body.start).rev().take(MAX_SIGNATURE_ROWS).find(|row| !continues(row))?;
    let opens_earlier = (first..body.start - 1).any(|row| lines.row(row).ends_with('{'));
    (lines.indent(first) == indent && !opens_earlier).then(|| lines.row(first))
}

/// True if a brace in a string has paired one function's start with a later one's end.
fn closes_early(lines: &Lines, body: &Range<usize>) -> bool {
    let indent = lines.indent(body.end);
    let is_closing = |row| lines.row(row).bytes().take(indent + 1).any(|byte| byte == b'}');
    body.clone().rev().any(is_closing)
}
