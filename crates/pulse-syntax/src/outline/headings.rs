//! The headings of a document, and the sections that they make.

use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Section, truncated};
use crate::chunk::kind_and_reader;
use crate::language::Reader;
use crate::lines::{Lines, line_number};

const MAX_HEADING_BYTES: usize = 120;

/// A heading and its text, up to the next heading of the same or a higher level.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DocSection {
    pub title: String,
    /// With the headings above it, as in `Install > Linux`.
    pub qualified: String,
    pub start_line: u32,
    pub end_line: u32,
}

/// The sections of a document, in order. Any other file has none.
pub fn doc_sections(path: impl AsRef<Path>, text: &str) -> Vec<DocSection> {
    let lines = Lines::new(text);
    let headings = headings(kind_and_reader(path.as_ref(), text).1, &lines);
    let section = |(index, qualified): (usize, String)| {
        let Heading { rows, level, text } = &headings[index];
        let next = headings[index + 1..].iter().find(|next| next.level <= *level);
        let end = next.map_or(lines.count(), |next| next.rows.start);
        let last = (rows.start..end).rfind(|row| !lines.is_blank(*row)).unwrap_or(rows.start);
        let (start_line, end_line) = (line_number(rows.start), line_number(last));
        DocSection { title: text.trim().to_owned(), qualified, start_line, end_line }
    };
    heading_paths(&headings).enumerate().map(section).collect()
}

struct Heading {
    rows: Range<usize>,
    level: usize,
    text: String,
}

fn headings(reader: Reader, lines: &Lines) -> Vec<Heading> {
    match reader {
        Reader::Markdown => markdown(lines),
        Reader::Underlines => underlined(lines),
        Reader::Prefixes(mark) => prefixed(mark, lines),
        _ => Vec::new(),
    }
}

fn heading_paths(headings: &[Heading]) -> impl Iterator<Item = String> {
    let mut trail: Vec<&Heading> = Vec::new();
    headings.iter().map(move |heading| {
        trail.retain(|outer| outer.level < heading.level);
        trail.push(heading);
        let names: Vec<_> =
            trail.iter().map(|it| truncated(it.text.trim(), MAX_HEADING_BYTES)).collect();
        names.join(" > ")
    })
}

/// Each heading with the text up to the next. One with no text of its own joins the one after it.
pub(super) fn sections(reader: Reader, lines: &Lines) -> Vec<Section> {
    let headings = headings(reader, lines);
    let mut sections = Vec::new();
    let mut bare_from = None;
    for (index, trail) in heading_paths(&headings).enumerate() {
        let (heading, next) = (&headings[index], headings.get(index + 1));
        let end = next.map_or(lines.count(), |next| next.rows.start);
        let start = bare_from.take().unwrap_or(heading.rows.start);
        if next.is_some() && (heading.rows.end..end).all(|row| lines.is_blank(row)) {
            bare_from = Some(start);
        } else if start < end {
            sections.push(Section::titled(trail, start..end));
        }
    }
    sections
}

fn markdown(lines: &Lines) -> Vec<Heading> {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS | Options::ENABLE_HEADING_ATTRIBUTES;
    let mut headings = Vec::new();
    let mut open = None;
    for (event, bytes) in Parser::new_ext(lines.text(), options).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                let rows = lines.row_at(bytes.start)..lines.row_at(bytes.end.saturating_sub(1)) + 1;
                open = Some(Heading { rows, level: level as usize, text: String::new() });
            }
            (Event::Text(text) | Event::Code(text), Some(heading)) => heading.text.push_str(&text),
            (Event::SoftBreak, Some(heading)) => heading.text.push(' '),
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(open.take()),
            _ => {}
        }
    }
    headings
}

/// reStructuredText, and plain text that underlines its headings. A style of underline gets its
/// level from the order in which the styles first appear.
fn underlined(lines: &Lines) -> Vec<Heading> {
    let mut styles = Vec::new();
    let mut headings: Vec<Heading> = Vec::new();
    for row in 0..lines.count() {
        let text = lines.trimmed(row);
        let Some(mark) = rule_mark(lines.row(row + 1)) else { continue };
        let is_free = |row: usize| headings.last().is_none_or(|last| last.rows.end <= row);
        let is_overlined = row > 0 && is_free(row - 1) && lines.row(row - 1) == lines.row(row + 1);
        let stands_apart = is_overlined || row == 0 || lines.is_blank(row - 1);
        let is_covered = lines.row(row + 1).len() * 2 >= text.chars().count();
        if text.is_empty() || rule_mark(text).is_some() || !stands_apart || !is_covered {
            continue;
        }
        let style = (mark, is_overlined);
        let level = styles.iter().position(|known| *known == style).unwrap_or_else(|| {
            styles.push(style);
            styles.len() - 1
        });
        let rows = row - usize::from(is_overlined)..row + 2;
        headings.push(Heading { rows, level, text: text.replace('`', "") });
    }
    headings
}

/// The repeated character of a row such as `=====`.
fn rule_mark(row: &str) -> Option<char> {
    let mark = row.chars().next().filter(|mark| "=-~^\"*+#'".contains(*mark))?;
    (row.len() >= 3 && row.chars().all(|c| c == mark)).then_some(mark)
}

/// AsciiDoc and Org, where a heading starts with one `mark` for each level.
fn prefixed(mark: char, lines: &Lines) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut is_in_listing = false;
    for row in 0..lines.count() {
        let text = lines.row(row);
        is_in_listing ^= matches!(text, "----" | "...." | "////");
        let title = text.trim_start_matches(mark);
        let level = text.len() - title.len();
        if !is_in_listing && (1..=6).contains(&level) && title.starts_with(' ') {
            headings.push(Heading { rows: row..row + 1, level, text: title.to_owned() });
        }
    }
    headings
}
