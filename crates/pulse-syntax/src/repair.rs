//! Rewrites text that would confuse a parser, keeping every byte offset.

use std::borrow::Cow;

use memchr::memmem;

use crate::grammar::Grammar;
use crate::lines::Lines;

const CONFLICT_MARKERS: &[&str] = &["<<<<<<< ", "||||||| ", "=======", ">>>>>>> "];

/// The bytes to parse for `lines`. Every offset means the same in both.
pub(crate) fn repaired<'a>(grammar: &Grammar, lines: &Lines<'a>) -> Cow<'a, [u8]> {
    let mut bytes = Cow::Borrowed(lines.text().as_bytes());
    if memmem::find(&bytes, b">>>>>>> ").is_some() {
        blank_conflict_markers(lines, bytes.to_mut());
    }
    if let Some(repair) = grammar.repair {
        repair(lines, &mut bytes);
    }
    bytes
}

/// Both sides of a merge conflict then parse, one after the other.
fn blank_conflict_markers(lines: &Lines, bytes: &mut [u8]) {
    for row in 0..lines.count() {
        let text = lines.row(row);
        if CONFLICT_MARKERS.iter().any(|marker| text.starts_with(marker)) {
            bytes[lines.bytes(row..row).start..][..text.len()].fill(b' ');
        }
    }
}
