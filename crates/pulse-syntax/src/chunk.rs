//! Cuts a file into the pieces that are searched and pointed at.
//!
//! Every reader gives the same thing, sections: declarations, headings or keys. One rule then cuts
//! all files. A section that fits in a chunk stays whole, small neighbours share a chunk, and a
//! large one is cut where its own sections start, or else where its text is least indented.

use std::cmp::Reverse;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::language::Reader;
use crate::lines::{Lines, line_number};
use crate::outline::{self, Section};
use crate::{Declaration, Language, PARSE_TIME_LIMIT};

/// Only a single line can make a chunk longer.
const MOST_BYTES: usize = 2400;
/// Declarations share a chunk until it has this much.
const ENOUGH_BYTES: usize = 600;
/// Less than this before a large section, such as the line that opens its class, stays with it.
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
    /// The declaration, key or trail of headings that most of the chunk belongs to.
    pub title: Option<String>,
    /// The declarations whose names stand in these lines.
    pub declarations: Vec<Declaration>,
}

/// Cuts `text` as the language of `path` suggests. An unknown language is read by its keywords,
/// and so is a file that takes longer than [`PARSE_TIME_LIMIT`] to parse.
pub fn chunk(path: impl AsRef<Path>, text: &str) -> Vec<Chunk> {
    try_chunk(&path, text, PARSE_TIME_LIMIT).unwrap_or_else(|| chunk_unparsed(path, text))
}

/// Like [`chunk`], but gives up when parsing takes longer than `limit`.
pub fn try_chunk(path: impl AsRef<Path>, text: &str, limit: Duration) -> Option<Vec<Chunk>> {
    let (kind, reader) = reading_of(path.as_ref(), text);
    let lines = Lines::new(text);
    Some(cut(kind, &lines, outline::sections(reader, &lines, limit)?))
}

/// Cuts `text` with no grammar: the way on when [`try_chunk`] gives up.
pub fn chunk_unparsed(path: impl AsRef<Path>, text: &str) -> Vec<Chunk> {
    let (kind, reader) = reading_of(path.as_ref(), text);
    let lines = Lines::new(text);
    cut(kind, &lines, outline::unparsed_sections(reader, &lines))
}

pub(crate) fn reading_of(path: &Path, text: &str) -> (ChunkKind, Reader) {
    Language::detect(path, text).map_or((ChunkKind::Source, Reader::Keywords), |language| {
        (language.kind(), language.reader())
    })
}

/// How good a place the start of a row is for a cut, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seam {
    Section {
        depth: usize,
        stands_alone: bool,
    },
    Plain,
    /// Inside a section that fits in one chunk.
    Closed,
}

fn cut(kind: ChunkKind, lines: &Lines, mut sections: Vec<Section>) -> Vec<Chunk> {
    let seams = seams(kind, lines, &sections);
    let mut declarations: Vec<_> =
        sections.iter_mut().filter_map(|s| s.declaration.take()).collect();
    declarations.sort_by_key(|declaration| declaration.line);
    let mut declarations = declarations.into_iter().peekable();

    let mut chunks = Vec::new();
    let mut next = 0;
    while let Some(start) = (next..lines.count()).find(|row| !lines.is_blank(*row)) {
        next = next_cut(kind, lines, &seams, start);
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

/// One seam for each row, and one for the end of the file.
fn seams(kind: ChunkKind, lines: &Lines, sections: &[Section]) -> Vec<Seam> {
    let mut seams = vec![Seam::Plain; lines.count()];
    for section in sections {
        let Range { start, end } = section.rows;
        let is_large = lines.bytes(start..end).len() > MOST_BYTES;
        if seams[start] == Seam::Plain {
            let stands_alone = is_large || kind == ChunkKind::Doc;
            seams[start] = Seam::Section { depth: section.depth, stands_alone };
        }
        if !is_large {
            seams[start + 1..end].fill(Seam::Closed);
        }
    }
    seams.push(Seam::Section { depth: 0, stands_alone: false });
    seams
}

/// The row at which the chunk after the one that begins at `start` begins.
fn next_cut(kind: ChunkKind, lines: &Lines, seams: &[Seam], start: usize) -> usize {
    let size = |row: usize| lines.bytes(start..row).len();
    let reach = (start + 1..seams.len()).take_while(|row| size(*row) <= MOST_BYTES);

    let lead_in = if kind == ChunkKind::Doc { 0 } else { LEAD_IN_BYTES };
    let must_cut = |row: &usize| match seams[*row] {
        Seam::Section { stands_alone: true, .. } => size(*row) > lead_in,
        // What is left of a large section does not join the next one.
        Seam::Section { .. } => seams[*row] < seams[start] && start > 0 && size(*row) > lead_in,
        _ => false,
    };
    let forced = reach.clone().find(must_cut);

    let merit = |row: &usize| {
        let is_short = size(*row) < ENOUGH_BYTES && Some(*row) != forced && *row < lines.count();
        let plain = (seams[*row] == Seam::Plain).then(|| plain_seam(lines, *row));
        (seams[*row] == Seam::Closed, is_short, depth_of(seams[*row]), plain)
    };
    let best = reach.take_while(|row| forced.is_none_or(|forced| *row <= forced)).min_by_key(merit);
    best.unwrap_or(start + 1)
}

fn depth_of(seam: Seam) -> usize {
    match seam {
        Seam::Section { depth, .. } => depth,
        _ => usize::MAX,
    }
}

/// Between sections' seams: after a blank line, then least indented, then as late as can be.
fn plain_seam(lines: &Lines, row: usize) -> impl Ord + use<> {
    let continues = lines.is_blank(row) || lines.row(row).trim_start().starts_with(['}', ')', ']']);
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
