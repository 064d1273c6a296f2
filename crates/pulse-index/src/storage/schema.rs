//! One tantivy document for each version of a file, or knowledge record. A long file's
//! further pages follow it, as documents that are only stored.

use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, STORED, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::TokenizerManager;
use tantivy::{IndexBuilder, IndexSettings};

use crate::words::LineTokenizer;

/// The text, with lines as positions.
pub(crate) const TEXT: Field = Field::from_field_id(0);
/// Declared names and headings, each on its line.
pub(crate) const NAMES: Field = Field::from_field_id(1);
/// The words of the path; for knowledge, of the title and tags.
pub(crate) const PATH: Field = Field::from_field_id(2);
/// Exact strings to look a file up by.
pub(crate) const KEYS: Field = Field::from_field_id(3);
/// The chunks of one page, as JSON.
pub(crate) const OUTLINE: Field = Field::from_field_id(4);
/// The version's row in the catalog.
pub(crate) const SLOT: Field = Field::from_field_id(5);
/// The length of the text. Compaction needs it after a deleted version's row is gone.
pub(crate) const LENGTH: Field = Field::from_field_id(6);
/// A [`Span`] for each chunk.
pub(crate) const SPANS: Field = Field::from_field_id(7);
/// The key of each summary for embedding.
pub(crate) const SUMMARY_KEYS: Field = Field::from_field_id(8);
pub(crate) const SUMMARY_KEYS_NAME: &str = "summary_keys";
/// Each declared name as one term, on its line.
pub(crate) const DECLARED: Field = Field::from_field_id(9);
/// The text of one page.
pub(crate) const PAGE: Field = Field::from_field_id(10);
/// The hashes of a sample of the lines.
pub(crate) const SKETCH: Field = Field::from_field_id(11);

/// Set in the slot of each page after a file's first. No row has such a slot, so searches pass it
/// over.
pub(crate) const FURTHER_PAGE: u32 = 1 << 31;

pub(crate) fn builder() -> IndexBuilder {
    let indexed = |tokenizer, detail| {
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_fieldnorms(false);
        TextOptions::default().set_indexing_options(indexing.set_index_option(detail))
    };
    let mut schema = Schema::builder();
    schema.add_text_field("text", indexed("lines", IndexRecordOption::WithFreqsAndPositions));
    schema.add_text_field("names", indexed("lines", IndexRecordOption::WithFreqsAndPositions));
    schema.add_text_field("path", indexed("lines", IndexRecordOption::Basic));
    schema.add_text_field("keys", indexed("raw", IndexRecordOption::Basic));
    schema.add_bytes_field("outline", STORED);
    schema.add_u64_field("slot", INDEXED | FAST);
    schema.add_u64_field("length", FAST);
    schema.add_u64_field("spans", FAST);
    schema.add_u64_field(SUMMARY_KEYS_NAME, FAST);
    schema.add_text_field("declared", indexed("lines", IndexRecordOption::WithFreqsAndPositions));
    schema.add_text_field("page", STORED);
    schema.add_u64_field("sketch", FAST);

    // Every core is already writing its own segment.
    let settings =
        IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
    tantivy::Index::builder().schema(schema.build()).settings(settings).tokenizers(tokenizers())
}

pub(crate) fn tokenizers() -> TokenizerManager {
    let tokenizers = TokenizerManager::default();
    tokenizers.register("lines", LineTokenizer::default());
    tokenizers
}

/// The key under which a file is found by its name alone.
pub(crate) fn name_key(path: &str) -> String {
    format!("/{}", path.rsplit('/').next().unwrap_or(path).to_lowercase())
}

pub(crate) fn note_key(id: &str) -> String {
    format!("#{id}")
}

/// A chunk's first line and size: all that ranking needs, readable without decompressing the text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span {
    /// Counted from 0, as positions are.
    pub(crate) first_line: u32,
    pub(crate) bytes: u16,
}

impl Span {
    pub(crate) fn pack(self) -> u64 {
        u64::from(self.first_line) << u16::BITS | u64::from(self.bytes)
    }

    pub(crate) fn unpack(packed: u64) -> Self {
        Self { first_line: (packed >> u16::BITS) as u32, bytes: packed as u16 }
    }
}
