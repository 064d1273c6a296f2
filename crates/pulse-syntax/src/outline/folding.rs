//! Hides the bodies of functions from the parser. They are most of a file, and declare nothing.
//!
//! A body is guessed from the text alone, so the outline must then confirm each guess.

use std::ops::Range;

use memchr::memchr2_iter;

use super::Section;
use crate::lines::{Lines, line_number};

/// A longer signature is not looked for.
const MAX_SIGNATURE_ROWS: usize = 24;
const TRIPLE_QUOTES: [&str; 2] = ["\"\"\"", "'''"];

/// How a language marks the body of a function.
#[derive(Clone, Copy)]
pub(crate) enum Bodies {
    /// By braces, after a signature whose first row has this text.
    Braced(&'static str),
    /// By indentation, as Python does.
    Indented,
}

/// A text with the same rows, of which those in bodies are empty.
pub(super) struct Folded {
    pub(super) text: String,
    hidden: Vec<Range<usize>>,
}

impl Folded {
    /// `None` if there is nothing to hide.
    pub(super) fn of(lines: &Lines, bodies: Bodies) -> Option<Self> {
        let hidden = match bodies {
            Bodies::Braced(marker) => braced_bodies(lines, marker),
            Bodies::Indented => indented_bodies(lines),
        };
        let shown = |rows| &lines.text()[lines.bytes(rows)];
        let mut text = shown(0..hidden.first()?.start).to_owned();
        let next_starts = hidden.iter().skip(1).map(|rows| rows.start).chain([lines.count()]);
        for (rows, next_start) in hidden.iter().zip(next_starts) {
            text.extend(std::iter::repeat_n('\n', rows.len() - 1));
            if matches!(bodies, Bodies::Indented) {
                // With no closing brace, only a statement can say where the function ends.
                text.extend([&lines.row(rows.start)[..lines.indent(rows.start)], "pass"]);
            }
            text.extend(["\n", shown(rows.end..next_start)]);
        }
        Some(Self { text, hidden })
    }

    /// Whether all that was hidden lies inside functions. `sections` are those of the folded text.
    pub(super) fn is_confirmed_by(&self, sections: &[Section]) -> bool {
        let declarations = sections.iter().filter_map(|section| section.declaration.as_ref());
        let mut functions = declarations.filter(|it| it.kind.is_callable()).peekable();
        self.hidden.iter().all(|rows| {
            let (first, last) = (line_number(rows.start), line_number(rows.end - 1));
            while functions.next_if(|function| function.end_line < last).is_some() {}
            functions.peek().is_some_and(|function| function.line < first)
        })
    }
}

/// Strings and comments are not read, so a pair of braces counts only if its layout agrees.
fn braced_bodies(lines: &Lines, marker: &str) -> Vec<Range<usize>> {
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
        let text = lines.row(*row).trim_start();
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

fn indented_bodies(lines: &Lines) -> Vec<Range<usize>> {
    let (mut bodies, mut row) = (Vec::new(), 0);
    while row < lines.count() {
        bodies.extend(indented_body(lines, row));
        row = bodies.last().map_or(0, |body| body.end).max(row + 1);
    }
    bodies
}

/// The statements after the docstring of a function that starts at `first`, if none can declare a
/// name. A constructor's declare its fields.
fn indented_body(lines: &Lines, first: usize) -> Option<Range<usize>> {
    let code = |row: usize| lines.row(row).trim_start();
    let starts_with_any = |row, starts: &[&str]| starts.iter().any(|it| code(row).starts_with(it));
    if !starts_with_any(first, &["def ", "async def "]) || code(first).contains("__init__") {
        return None;
    }
    let (indent, mut rows) = (lines.indent(first), vec![first]);
    for row in (first + 1..lines.count()).filter(|&row| !lines.is_blank(row)) {
        if code(row).starts_with('#') {
            continue;
        } else if lines.indent(row) <= indent && !code(row).starts_with(')') {
            break;
        } else if starts_with_any(row, &["def ", "async def ", "class ", "type "]) {
            return None;
        }
        rows.push(row);
    }
    let (end, mut rows) = (rows.last()? + 1, rows.into_iter());
    rows.find(|&row| code(row).split('#').next().is_some_and(|it| it.trim_end().ends_with(':')))?;
    let mut start = rows.next()?;
    let opening = code(start).trim_start_matches(['r', 'u']);
    if opening.starts_with(['"', '\'']) {
        if let Some(quotes) = TRIPLE_QUOTES.iter().find(|it| opening.matches(**it).count() == 1) {
            rows.find(|&row| code(row).contains(quotes))?;
        }
        start = rows.next()?;
    }
    // A string whose rows are not indented has ended the body too early.
    let hidden = &lines.text()[lines.bytes(start..end)];
    let is_closed = |quotes: &&str| hidden.matches(quotes).count().is_multiple_of(2);
    TRIPLE_QUOTES.iter().all(is_closed).then_some(start..end)
}
