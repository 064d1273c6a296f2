//! The stored text and chunks of a file, from which passages are made.

use std::ops::Range;

use pulse_base::Result;
use serde::{Deserialize, Serialize};
use tantivy::TantivyDocument;
use tantivy::schema::Value;

use crate::Lines;
use crate::ids::{ChunkId, FileKey};
use crate::storage::{damaged, schema};

/// The most lines in a match's focus. An excerpt shows this many, so it always has the best line.
pub const EXCERPT_LINES: usize = 12;
const LINES_BEFORE: u32 = 2;
const LINES_AFTER: u32 = 4;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    /// With secrets masked. For knowledge, the heading on a line of its own and then the body.
    #[serde(skip)]
    pub(crate) text: String,
    pub(crate) chunks: Vec<Chunk>,
    /// The text to embed for a source or configuration file.
    pub(crate) summary: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Chunk {
    pub(crate) lines: Lines,
    pub(crate) bytes: Range<usize>,
    pub(crate) title: Option<String>,
    /// The qualified name, first line and last line of each declaration in it.
    pub(crate) declarations: Vec<(String, u32, u32)>,
}

impl Record {
    pub(crate) fn decode(document: &TantivyDocument) -> Result<Self> {
        let outline = document.get_first(schema::OUTLINE).and_then(|value| value.as_bytes());
        let text = document.get_first(schema::TEXT).and_then(|value| value.as_str());
        let record = serde_json::from_slice(outline.unwrap_or_default()).map_err(damaged)?;
        Ok(Self { text: text.unwrap_or_default().to_owned(), ..record })
    }

    pub(crate) fn text_of(&self, chunk: &Chunk) -> &str {
        self.text.get(chunk.bytes.clone()).unwrap_or_default()
    }

    pub(crate) fn id_of(&self, file: FileKey, position: usize) -> ChunkId {
        let text = self.text_of(&self.chunks[position]);
        let occurrence =
            self.chunks[..position].iter().filter(|earlier| self.text_of(earlier) == text);
        ChunkId::of(file, text, occurrence.count())
    }
}

impl Chunk {
    /// The name of the innermost declaration around `line`, or else the chunk's title.
    pub(crate) fn title_at(&self, line: u32) -> Option<&String> {
        self.declaration_at(line).map(|(name, _)| name).or(self.title.as_ref())
    }

    /// The lines to show for `line`: its declaration or chunk if that is short, or else a few
    /// around it.
    pub(crate) fn around(&self, line: u32) -> Lines {
        let whole = self.declaration_at(line).map_or(self.lines, |(_, lines)| lines);
        let Lines { start, end } = match whole.end - whole.start < EXCERPT_LINES as u32 {
            true => whole,
            false => Lines { start: line.saturating_sub(LINES_BEFORE), end: line + LINES_AFTER },
        };
        Lines { start: start.max(self.lines.start), end: end.min(self.lines.end) }
    }

    fn declaration_at(&self, line: u32) -> Option<(&String, Lines)> {
        let all =
            self.declarations.iter().map(|&(ref name, start, end)| (name, Lines { start, end }));
        all.filter(|(_, lines)| lines.contains(line)).min_by_key(|(_, it)| it.end - it.start)
    }
}
