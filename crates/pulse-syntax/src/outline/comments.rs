//! The comments and attributes directly above a declaration.

use super::truncated;
use crate::lines::Lines;

const MAX_SUMMARY_BYTES: usize = 300;
const MAX_BLOCK_ROWS: usize = 200;

/// A language's comment and attribute markers.
#[derive(Clone, Copy)]
pub(crate) struct Comments {
    pub(crate) lines: &'static [&'static str],
    /// What starts the first row of a block, and what ends the last.
    pub(crate) block: Option<(&'static str, &'static str)>,
    pub(crate) attributes: &'static [&'static str],
}

impl Comments {
    pub(crate) const SLASHES: Self =
        Self { lines: &["//"], block: Some(("/*", "*/")), attributes: &["@", "#["] };
    pub(crate) const HASH: Self = Self { lines: &["#"], block: None, attributes: &[] };
    pub(crate) const DASHES: Self = Self { lines: &["--"], ..Self::SLASHES };
    pub(crate) const ANY: Self = Self { lines: &["//", "#", "--", ";"], ..Self::SLASHES };
}

/// The first row of what belongs to the declaration at `row`, and the summary of its comment.
/// Rows before `floor` belong to another declaration.
pub(super) fn above(
    lines: &Lines,
    mut row: usize,
    floor: usize,
    marks: Comments,
) -> (usize, Option<String>) {
    let trimmed = |row: usize| lines.trimmed(row);
    let block_ending_at = |last: usize| {
        let (open, _) = marks.block.filter(|(_, close)| trimmed(last).ends_with(close))?;
        let rows = floor.max(last.saturating_sub(MAX_BLOCK_ROWS))..=last;
        rows.rev()
            .find(|row| trimmed(*row).contains(open))
            .filter(|r| trimmed(*r).starts_with(open))
    };

    let mut comment = Vec::new();
    while row > floor {
        if let Some(first) = block_ending_at(row - 1) {
            comment.extend((first..row).rev().map(trimmed));
            row = first;
        } else if lines.starts_with_any(row - 1, marks.attributes) {
            row -= 1;
        } else if lines.starts_with_any(row - 1, marks.lines) && !trimmed(row - 1).starts_with("#!")
        {
            row -= 1;
            comment.push(trimmed(row));
        } else {
            break;
        }
    }
    (row, summary(comment.into_iter().rev()))
}

/// The first paragraph of a comment, without its markers.
pub(super) fn summary<'a>(rows: impl Iterator<Item = &'a str>) -> Option<String> {
    let paragraph = rows
        .map(without_markers)
        .skip_while(|row| row.is_empty())
        .take_while(|row| !row.is_empty() && !row.starts_with('@'));
    let mut summary = String::new();
    for row in paragraph {
        summary
            .extend([if summary.is_empty() { "" } else { " " }, truncated(row, MAX_SUMMARY_BYTES)]);
        if summary.len() >= MAX_SUMMARY_BYTES {
            break;
        }
    }
    (!summary.is_empty()).then(|| truncated(&summary, MAX_SUMMARY_BYTES).to_owned())
}

fn without_markers(row: &str) -> &str {
    let row = row.trim().trim_start_matches("@doc");
    let row = row.trim_start_matches(['/', '*', '!', '#', '-', '=', ';', '"', ' ']);
    let row = row.trim_end_matches("*/").trim_end_matches(['*', '"', ' ']);
    row.trim_start_matches("<summary>").trim_end_matches("</summary>")
}
