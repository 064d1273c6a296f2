//! Finds, by indentation, the rows of a Python file that declare nothing.

use std::ops::Range;

use memchr::{memchr3_iter, memmem};
use pulse_base::is_identifier_char;

use super::Part;
use crate::lines::Lines;

const TRIPLE_QUOTES: [&str; 2] = ["\"\"\"", "'''"];
const DEFINITIONS: [&str; 4] = ["def ", "async def ", "class ", "type "];
/// These go on with the statement before them.
const CLAUSES: [&str; 4] = ["elif", "else", "except", "finally"];

/// In order, and apart from each other.
pub(super) fn parts(lines: &Lines) -> Vec<(Part, Range<usize>)> {
    let part_at = |row| match lines.trimmed(row) {
        _ if lines.starts_with_any(row, &["def ", "async def "]) => {
            Some((Part::Body, body(lines, row)?))
        }
        text if text.ends_with(['(', '[', '{']) => Some((Part::Value, value(lines, row)?)),
        _ => is_import(lines.row(row)).then_some((Part::Import, row..row + 1)),
    };
    let mut parts: Vec<_> = (0..lines.count()).filter_map(part_at).collect();
    parts.sort_by_key(|(_, rows)| rows.start);
    parts.dedup_by(|(_, inner), (_, outer)| inner.start < outer.end);
    parts
}

/// The statements of the function that starts at `first`, after its docstring and its last inner
/// definition. A constructor's stay, since they declare its fields.
fn body(lines: &Lines, first: usize) -> Option<Range<usize>> {
    let code = |row| lines.trimmed(row);
    if code(first).contains("__init__") {
        return None;
    }
    let indent = lines.indent(first);
    let is_inside = |&row: &usize| lines.indent(row) > indent || code(row).starts_with(')');
    let has_code = |&row: &usize| !lines.is_blank(row) && !code(row).starts_with('#');
    let inside: Vec<_> =
        (first + 1..lines.count()).filter(has_code).take_while(is_inside).collect();
    let (end, mut rows) = (inside.last()? + 1, [first].into_iter().chain(inside.iter().copied()));

    rows.find(|&row| code(row).split('#').next().is_some_and(|it| it.trim_end().ends_with(':')))?;
    let mut start = rows.next()?;
    if let Some(&inner) = inside.iter().rfind(|&&row| lines.starts_with_any(row, &DEFINITIONS)) {
        let is_statement = |row| {
            lines.indent(row) == lines.indent(start)
                && code(row).starts_with(is_identifier_char)
                && !lines.starts_with_any(row, &CLAUSES)
        };
        let next = rows.find(|&row| row > inner && is_statement(row))?;
        return Some(next..end).filter(|rows| is_self_contained(lines, rows));
    }
    let opening = code(start).trim_start_matches(['r', 'u']);
    if opening.starts_with(['"', '\'']) {
        if let Some(quotes) = TRIPLE_QUOTES.iter().find(|it| opening.matches(**it).count() == 1) {
            rows.find(|&row| code(row).contains(quotes))?;
        }
        start = rows.next()?;
    }
    // A string whose rows are not indented has ended the body too early.
    Some(start..end).filter(|rows| closes_its_strings(lines, rows))
}

/// The rows between a bracket that ends an assignment's first row and one that starts its last.
fn value(lines: &Lines, first: usize) -> Option<Range<usize>> {
    lines.trimmed(first).trim_start_matches(is_identifier_char).strip_prefix(" = ")?;
    let indent = lines.indent(first);
    let is_outside = |&row: &usize| !lines.is_blank(row) && lines.indent(row) <= indent;
    let last = (first + 1..lines.count()).find(is_outside)?;
    let is_closed = last > first + 1 && lines.trimmed(last).starts_with([')', ']', '}']);
    Some(first + 1..last).filter(|rows| is_closed && is_self_contained(lines, rows))
}

/// A whole import on one row, outside every block.
fn is_import(row: &str) -> bool {
    (row.starts_with("import ") || row.starts_with("from ") && row.contains(" import "))
        && row.chars().all(|letter| is_identifier_char(letter) || ".,* ".contains(letter))
}

fn is_self_contained(lines: &Lines, rows: &Range<usize>) -> bool {
    let text = lines.text()[lines.bytes(rows.clone())].as_bytes();
    let count = |[a, b, c]: [u8; 3]| memchr3_iter(a, b, c, text).count();
    count(*b"([{") == count(*b")]}") && closes_its_strings(lines, rows)
}

fn closes_its_strings(lines: &Lines, rows: &Range<usize>) -> bool {
    let text = lines.text()[lines.bytes(rows.clone())].as_bytes();
    TRIPLE_QUOTES.iter().all(|quotes| memmem::find_iter(text, quotes).count().is_multiple_of(2))
}
