//! The short texts that are embedded, since the model is too slow to embed whole files: a knowledge
//! record, the opening of a doc's section, or a source file's names.

use pulse_syntax::Declaration;
use rustc_hash::FxHashSet;

use super::record::{Chunk, Record};
use crate::Kind;
use crate::ids::content_hash;
use crate::words::{parts, words};

const NOTE_BYTES: usize = 1500;
const SECTION_BYTES: usize = 300;
const SUMMARY_BYTES: usize = 500;
const COMMENT_BYTES: usize = 200;
/// Only the first sections of a long doc are embedded.
const MAX_SECTIONS: usize = 24;

impl Record {
    /// One summary, or for a doc one for each of its first chunks. Each comes with its key, which
    /// is the hash of its text.
    pub(crate) fn summaries(&self, kind: Kind) -> Vec<(u64, String)> {
        let opening = |chunk: &Chunk| {
            let words = self.text_of(chunk).split_whitespace();
            let prose = words.filter(|word| word.contains(char::is_alphanumeric));
            let words = chunk.title.as_deref().into_iter().chain(prose).take(SECTION_BYTES / 4);
            keyed(&words.collect::<Vec<_>>().join(" "), SECTION_BYTES)
        };
        match (&self.summary, kind) {
            (Some(text), _) => vec![keyed(text, SUMMARY_BYTES)],
            (None, Kind::Knowledge) => vec![keyed(&self.text, NOTE_BYTES)],
            (None, _) => self.chunks.iter().take(MAX_SECTIONS).map(opening).collect(),
        }
    }
}

fn keyed(text: &str, max_bytes: usize) -> (u64, String) {
    let text = text[..text.floor_char_boundary(max_bytes)].trim_end();
    (content_hash(text.as_bytes()), text.to_owned())
}

/// The path, the first doc comment and the declared names, in plain words.
pub(super) fn of_source(path: &str, declarations: &[&Declaration], text: &str) -> String {
    let mut summary = in_words(path.rsplit_once('.').map_or(path, |(stem, _)| stem)) + ": ";
    let opening = declarations.is_empty().then_some(text);
    if let Some(comment) =
        declarations.iter().find_map(|declaration| declaration.doc.as_deref()).or(opening)
    {
        summary += &comment[..comment.floor_char_boundary(COMMENT_BYTES)];
        summary += " ";
    }
    let mut seen = FxHashSet::default();
    let types = declarations.iter().filter(|declaration| declaration.kind.is_type());
    for declaration in
        types.chain(declarations.iter().filter(|declaration| declaration.kind.is_callable()))
    {
        if summary.len() < SUMMARY_BYTES && seen.insert(&declaration.name) {
            summary += &(in_words(&declaration.name) + ", ");
        }
    }
    summary.trim_end_matches([',', ' ']).to_owned()
}

fn in_words(name: &str) -> String {
    words(name).flat_map(|word| parts(word.text)).collect::<Vec<_>>().join(" ").to_lowercase()
}
