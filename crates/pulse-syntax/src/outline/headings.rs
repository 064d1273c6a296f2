//! The sections of a document: each heading with the text up to the next.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::{Section, shortened};
use crate::lines::Lines;

const LONGEST_HEADING: usize = 120;

pub(super) struct Heading {
    rows: Range<usize>,
    level: usize,
    text: String,
}

/// Titles each section with its trail, as in `Install > Linux`. A heading with no text of its
/// own joins the section after it.
pub(super) fn sections(headings: Vec<Heading>, lines: &Lines) -> Vec<Section> {
    let mut sections = Vec::new();
    let mut trail: Vec<&Heading> = Vec::new();
    let mut bare_from = None;
    for (index, heading) in headings.iter().enumerate() {
        trail.retain(|outer| outer.level < heading.level);
        trail.push(heading);
        let next = headings.get(index + 1);
        let end = next.map_or(lines.count(), |next| next.rows.start);
        let start = bare_from.take().unwrap_or(heading.rows.start);
        if next.is_some() && (heading.rows.end..end).all(|row| lines.is_blank(row)) {
            bare_from = Some(start);
        } else if start < end {
            let names: Vec<_> =
                trail.iter().map(|h| shortened(h.text.trim(), LONGEST_HEADING)).collect();
            sections.push(Section::titled(names.join(" > "), start..end));
        }
    }
    sections
}

pub(super) fn markdown(lines: &Lines) -> Vec<Heading> {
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
pub(super) fn underlined(lines: &Lines) -> Vec<Heading> {
    let mut styles = Vec::new();
    let mut headings: Vec<Heading> = Vec::new();
    for row in 0..lines.count() {
        let text = lines.row(row).trim_start();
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

/// The character that a row of nothing else repeats.
fn rule_mark(row: &str) -> Option<char> {
    let mark = row.chars().next().filter(|mark| "=-~^\"*+#'".contains(*mark))?;
    (row.len() >= 3 && row.chars().all(|c| c == mark)).then_some(mark)
}

pub(super) fn asciidoc(lines: &Lines) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut is_in_listing = false;
    for row in 0..lines.count() {
        let text = lines.row(row);
        is_in_listing ^= matches!(text, "----" | "...." | "////");
        let title = text.trim_start_matches('=');
        let level = text.len() - title.len();
        if !is_in_listing && (1..=6).contains(&level) && title.starts_with(' ') {
            headings.push(Heading { rows: row..row + 1, level, text: title.to_owned() });
        }
    }
    headings
}
