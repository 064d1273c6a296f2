//! The short texts that stand for the index's content before the model, which is far too slow to
//! read all of it: a whole note, the opening of a doc's section, a source file's names.

use pulse_syntax::Declaration;
use rustc_hash::FxHashSet;

use super::record::Record;
use crate::Kind;
use crate::ids::content_hash;
use crate::words::{parts, words};

const NOTE_BYTES: usize = 1500;
const SECTION_BYTES: usize = 300;
const SUMMARY_BYTES: usize = 500;
const COMMENT_BYTES: usize = 200;
/// A long doc is told by its first sections.
const MOST_SECTIONS: usize = 24;

/// A text to embed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gist {
    /// The XXH3 hash of the text.
    pub key: u64,
    pub text: String,
}

impl Gist {
    fn new(text: &str, most_bytes: usize) -> Self {
        let text = text[..text.floor_char_boundary(most_bytes)].trim_end().to_owned();
        Self { key: content_hash(text.as_bytes()), text }
    }
}

impl Record {
    /// One gist for the whole, or for docs one for each of the first chunks.
    pub(crate) fn gists(&self, kind: Kind) -> Vec<Gist> {
        match (&self.summary, kind) {
            (Some(summary), _) => vec![Gist::new(summary, SUMMARY_BYTES)],
            (None, Kind::Knowledge) => vec![Gist::new(&self.text, NOTE_BYTES)],
            (None, _) => {
                let sections = self.chunks.iter().take(MOST_SECTIONS).map(|chunk| {
                    let prose = self
                        .text_of(chunk)
                        .split_whitespace()
                        .filter(|word| word.contains(char::is_alphanumeric));
                    let opening: Vec<_> = chunk
                        .title
                        .as_deref()
                        .into_iter()
                        .chain(prose)
                        .take(SECTION_BYTES / 4)
                        .collect();
                    Gist::new(&opening.join(" "), SECTION_BYTES)
                });
                sections.collect()
            }
        }
    }
}

/// The path, the first doc comment and the declared names, in plain words.
pub(super) fn summary(path: &str, declarations: &[&Declaration], text: &str) -> String {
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
