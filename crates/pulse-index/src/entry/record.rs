//! What is stored of a file, to be handed back as passages.

use std::ops::Range;

use pulse_error::Result;
use serde::{Deserialize, Serialize};
use tantivy::TantivyDocument;
use tantivy::schema::Value;

use crate::Lines;
use crate::ids::{ChunkId, FileKey};
use crate::storage::{damaged, schema};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    /// With secrets masked. For knowledge, the heading on a line of its own and then the body.
    #[serde(skip)]
    pub(crate) text: String,
    pub(crate) chunks: Vec<Chunk>,
    /// The gist of a source or configuration file.
    pub(crate) summary: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Chunk {
    pub(crate) lines: Lines,
    pub(crate) bytes: Range<usize>,
    pub(crate) title: Option<String>,
    /// The qualified names of what it declares, with their lines, unless the title says as much.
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

    pub(crate) fn id_of(&self, file: FileKey, place: usize) -> ChunkId {
        let text = self.text_of(&self.chunks[place]);
        let occurrence =
            self.chunks[..place].iter().filter(|earlier| self.text_of(earlier) == text);
        ChunkId::of(file, text, occurrence.count())
    }
}

impl Chunk {
    /// The innermost declaration around `line`.
    pub(crate) fn title_at(&self, line: u32) -> Option<&String> {
        let around =
            self.declarations.iter().filter(|(_, start, end)| (*start..=*end).contains(&line));
        around
            .min_by_key(|(_, start, end)| end - start)
            .map(|(name, ..)| name)
            .or(self.title.as_ref())
    }
}
