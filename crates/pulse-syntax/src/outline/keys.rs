//! The sections of a configuration file: its `[tables]`, or else its unindented keys.

use super::comments::{self, Comments};
use super::{Section, truncated};
use crate::lines::Lines;

const MAX_KEY_BYTES: usize = 120;

pub(super) fn sections(lines: &Lines) -> Vec<Section> {
    let rows_with = |title_of: fn(&str) -> Option<&str>| -> Vec<_> {
        (0..lines.count()).filter_map(|row| Some((row, title_of(lines.row(row))?))).collect()
    };
    let tables = rows_with(table);
    let starts = if tables.is_empty() { rows_with(key) } else { tables };

    let mut sections: Vec<Section> = Vec::new();
    let mut floor = 0;
    for (row, title) in starts {
        let (first_row, _) = comments::above(lines, row, floor, Comments::HASH);
        if let Some(previous) = sections.last_mut() {
            previous.rows.end = first_row;
        }
        let title = truncated(title, MAX_KEY_BYTES).to_owned();
        sections.push(Section::titled(title, first_row..lines.count()));
        floor = row + 1;
    }
    sections
}

fn table(row: &str) -> Option<&str> {
    let name = row.strip_prefix('[')?.strip_suffix(']')?.trim_matches(['[', ']']);
    (!name.is_empty()).then_some(name)
}

fn key(row: &str) -> Option<&str> {
    let (key, _) = row.split_once(':')?;
    (key.starts_with(char::is_alphanumeric) && !key.contains([' ', '='])).then_some(key)
}
