//! A text as numbered lines.

use std::ops::Range;

/// Rows count from 0. A final line break starts no further row.
pub(crate) struct Lines<'a> {
    text: &'a str,
    /// Where each row starts, then where the text ends.
    starts: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        if starts.last() != Some(&text.len()) {
            starts.push(text.len());
        }
        Self { text, starts }
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    pub(crate) fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub(crate) fn bytes(&self, rows: Range<usize>) -> Range<usize> {
        self.starts[rows.start]..self.starts[rows.end]
    }

    /// The row without its trailing space, or nothing past the end.
    pub(crate) fn row(&self, row: usize) -> &'a str {
        if row < self.count() { self.text[self.bytes(row..row + 1)].trim_end() } else { "" }
    }

    /// The row without its indentation either.
    pub(crate) fn trimmed(&self, row: usize) -> &'a str {
        self.row(row).trim_start()
    }

    /// Whether the row starts with one of `starts`, after its indentation.
    pub(crate) fn starts_with_any(&self, row: usize, starts: &[&str]) -> bool {
        let text = self.trimmed(row);
        starts.iter().any(|start| text.starts_with(start))
    }

    pub(crate) fn row_at(&self, byte: usize) -> usize {
        self.starts[..self.count()].partition_point(|start| *start <= byte).saturating_sub(1)
    }

    pub(crate) fn is_blank(&self, row: usize) -> bool {
        self.row(row).is_empty()
    }

    pub(crate) fn indent(&self, row: usize) -> usize {
        let row = self.row(row);
        row.len() - row.trim_start().len()
    }
}

/// The line number, counted from 1, of a row counted from 0.
pub(crate) fn line_number(row: usize) -> u32 {
    u32::try_from(row + 1).unwrap_or(u32::MAX)
}
