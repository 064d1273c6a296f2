//! Splits a file into chunks, the units that a search returns.
//!
//! Every language is first reduced to sections (declarations, headings or keys), so one rule splits
//! all files. A section that fits in a chunk stays whole, and small neighbours share a chunk. A
//! large one is split where its subsections start, or else where its text is least indented.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::language::Reader;
use crate::lines::{Lines, line_number};
use crate::outline::{self, Section};
use crate::tree::PARSE_TIMEOUT;
use crate::{Declaration, Language};

/// Only a single line can make a chunk longer.
const MAX_BYTES: usize = 2400;
/// Declarations share a chunk until it reaches this size.
const TARGET_BYTES: usize = 600;
/// A shorter text before a large section, such as the line that opens its class, joins its chunk.
const LEAD_IN_BYTES: usize = 160;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum ChunkKind {
    Source,
    Doc,
    Config,
}

/// Whole lines of one file. A file's chunks are in order and hold each non-blank line once.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chunk {
    pub kind: ChunkKind,
    /// Counted from 1.
    pub start_line: u32,
    /// The last line that is part of the chunk.
    pub end_line: u32,
    pub bytes: Range<usize>,
    /// The declaration, key or heading path that most of the chunk belongs to.
    pub title: Option<String>,
    /// The declarations whose names are on these lines.
    pub declarations: Vec<Declaration>,
}

/// Splits `text` by the language of `path`. Declarations are found by keyword if the language is
/// unknown, or if parsing exceeds its limits.
pub fn chunk(path: impl AsRef<Path>, text: &str) -> Vec<Chunk> {
    try_chunk(&path, text, PARSE_TIMEOUT).unwrap_or_else(|| chunk_unparsed(path, text))
}

/// Like [`chunk`], but gives up when parsing takes longer than `limit`.
fn try_chunk(path: impl AsRef<Path>, text: &str, limit: Duration) -> Option<Vec<Chunk>> {
    let (kind, reader) = kind_and_reader(path.as_ref(), text);
    let lines = Lines::new(text);
    Some(cut(kind, &lines, outline::sections(reader, &lines, limit)?))
}

/// Splits `text` without a grammar: the fallback when [`try_chunk`] gives up.
fn chunk_unparsed(path: impl AsRef<Path>, text: &str) -> Vec<Chunk> {
    let (kind, reader) = kind_and_reader(path.as_ref(), text);
    let lines = Lines::new(text);
    cut(kind, &lines, outline::unparsed_sections(reader, &lines))
}

pub(crate) fn kind_and_reader(path: &Path, text: &str) -> (ChunkKind, Reader) {
    Language::detect(path, text).map_or((ChunkKind::Source, Reader::Keywords), |language| {
        (language.kind(), language.reader())
    })
}

/// The kind of boundary at the start of a row, in order of preference for a split.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Boundary {
    Section {
        depth: usize,
        stands_alone: bool,
    },
    Plain,
    /// Inside a section that fits in one chunk.
    Unsplittable,
}

fn cut(kind: ChunkKind, lines: &Lines, mut sections: Vec<Section>) -> Vec<Chunk> {
    let boundaries = boundaries(kind, lines, &sections);
    let mut declarations: Vec<_> =
        sections.iter_mut().filter_map(|s| s.declaration.take()).collect();
    declarations.sort_by_key(|declaration| declaration.line);
    let mut declarations = declarations.into_iter().peekable();

    let mut chunks = Vec::new();
    let mut next = 0;
    while let Some(start) = (next..lines.count()).find(|row| !lines.is_blank(*row)) {
        next = next_cut(kind, lines, &boundaries, start);
        let last = (start..next).rfind(|row| !lines.is_blank(*row)).unwrap_or(start);
        let end_line = line_number(last);
        chunks.push(Chunk {
            kind,
            start_line: line_number(start),
            end_line,
            bytes: lines.bytes(start..last + 1),
            title: title(&sections, start..last + 1),
            declarations: std::iter::from_fn(|| declarations.next_if(|d| d.line <= end_line))
                .collect(),
        });
    }
    chunks
}

/// One boundary for each row, and one for the end of the file.
fn boundaries(kind: ChunkKind, lines: &Lines, sections: &[Section]) -> Vec<Boundary> {
    let mut boundaries = vec![Boundary::Plain; lines.count()];
    for section in sections {
        let Range { start, end } = section.rows;
        let is_large = lines.bytes(start..end).len() > MAX_BYTES;
        if boundaries[start] == Boundary::Plain {
            let stands_alone = is_large || kind == ChunkKind::Doc;
            boundaries[start] = Boundary::Section { depth: section.depth, stands_alone };
        }
        if !is_large {
            boundaries[start + 1..end].fill(Boundary::Unsplittable);
        }
    }
    boundaries.push(Boundary::Section { depth: 0, stands_alone: false });
    boundaries
}

/// The row just past the end of the chunk that begins at `start`.
fn next_cut(kind: ChunkKind, lines: &Lines, boundaries: &[Boundary], start: usize) -> usize {
    let size = |row: usize| lines.bytes(start..row).len();
    let candidates = (start + 1..boundaries.len()).take_while(|row| size(*row) <= MAX_BYTES);

    let lead_in = if kind == ChunkKind::Doc { 0 } else { LEAD_IN_BYTES };
    let must_cut = |row: &usize| match boundaries[*row] {
        Boundary::Section { stands_alone: true, .. } => size(*row) > lead_in,
        // What is left of a large section does not join the next one.
        Boundary::Section { .. } => {
            boundaries[*row] < boundaries[start] && start > 0 && size(*row) > lead_in
        }
        _ => false,
    };
    let forced = candidates.clone().find(must_cut);

    let rank = |row: &usize| {
        let is_short = size(*row) < TARGET_BYTES && Some(*row) != forced && *row < lines.count();
        let plain = (boundaries[*row] == Boundary::Plain).then(|| plain_boundary_rank(lines, *row));
        (boundaries[*row] == Boundary::Unsplittable, is_short, depth_of(boundaries[*row]), plain)
    };
    let best =
        candidates.take_while(|row| forced.is_none_or(|forced| *row <= forced)).min_by_key(rank);
    best.unwrap_or(start + 1)
}

fn depth_of(boundary: Boundary) -> usize {
    match boundary {
        Boundary::Section { depth, .. } => depth,
        _ => usize::MAX,
    }
}

/// Ranks split points within a section: after a blank line, then least indented, then latest.
fn plain_boundary_rank(lines: &Lines, row: usize) -> impl Ord + use<> {
    let continues = lines.is_blank(row) || lines.trimmed(row).starts_with(['}', ')', ']']);
    (continues, !lines.is_blank(row - 1), lines.indent(row), Reverse(row))
}

/// The longest section that lies wholly in `rows`, or else the innermost one around most of them.
fn title(sections: &[Section], rows: Range<usize>) -> Option<String> {
    let before_end = &sections[..sections.partition_point(|section| section.rows.start < rows.end)];
    let shared =
        |s: &Section| s.rows.end.min(rows.end).saturating_sub(s.rows.start.max(rows.start));
    let candidates = before_end.iter().rev().filter(|section| shared(section) > 0);
    let best = candidates.max_by_key(|section| {
        let starts_here = section.rows.start >= rows.start;
        let fills = shared(section) * 2 > rows.len();
        let only_surrounds = !starts_here && !fills;
        (!only_surrounds, starts_here && !section.is_minor, shared(section), section.depth)
    });
    best.map(|section| section.title.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parse_past_its_timeout_falls_back_to_keywords() {
        let text = format!("def slow(): pass\n{}", "total += step(1)\n".repeat(2000));
        assert_eq!(try_chunk("a.py", &text, Duration::ZERO), None);
        assert_eq!(chunk_unparsed("a.py", &text)[0].declarations[0].name, "slow");
        // The abandoned parse leaves nothing behind for the next file.
        assert_eq!(chunk("b.py", "def next(): pass\n")[0].title.as_deref(), Some("next"));
    }
}
