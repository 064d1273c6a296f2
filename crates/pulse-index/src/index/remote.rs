//! Adds files from an organisation's cluster to an index, so that one ranking orders them all.

use pulse_base::Result;
use pulse_store::{RepoName, RepoPath};
use rustc_hash::FxHashMap;
use tantivy::Term;

use super::Index;
use crate::storage::damaged;
use crate::storage::schema::{DECLARED, NAMES, PATH, TEXT};
use crate::update::build_from_parsed;
use crate::{Note, ParsedFile};

/// Counts for the files that candidates were chosen from. Among the candidates alone, every word
/// of the query would seem common.
#[derive(Debug, Clone, Default)]
pub struct Collection {
    pub files: u32,
    pub size: TextSize,
    /// For each term, the files that have it in their text, path, names and declared names.
    pub doc_freqs: FxHashMap<String, [u32; 4]>,
}

/// The size of many texts together, in the unit that their holder knows.
#[derive(Debug, Clone, Copy)]
pub enum TextSize {
    Bytes(u64),
    Terms(u64),
}

impl Default for TextSize {
    fn default() -> Self {
        Self::Bytes(0)
    }
}

/// The part of a [`Collection`] that was not fetched.
#[derive(Default)]
pub(crate) struct Unfetched {
    pub(crate) files: u32,
    pub(crate) bytes: u64,
    doc_freqs: FxHashMap<String, [u32; 4]>,
}

impl Unfetched {
    pub(crate) fn doc_freqs(&self, term: &str) -> [u32; 4] {
        self.doc_freqs.get(term).copied().unwrap_or_default()
    }
}

impl Index {
    /// `files` and `notes` are a part of `collection`, from repositories that this index lacks.
    pub fn with_remote(
        mut self,
        files: &[(RepoName, RepoPath, ParsedFile)],
        notes: &[Note],
        mut collection: Collection,
    ) -> Result<Self> {
        let (catalog, segments) = build_from_parsed(files, &Note::distinct(notes))?;
        let mut terms = 0;
        for segment in &segments {
            terms += segment.inverted_index(TEXT).map_err(damaged)?.total_num_tokens();
            for (term, counts) in &mut collection.doc_freqs {
                for (field, count) in [TEXT, PATH, NAMES, DECLARED].into_iter().zip(counts) {
                    let postings = segment.inverted_index(field).map_err(damaged)?;
                    let fetched = postings.doc_freq(&Term::from_field_text(field, term));
                    *count = count.saturating_sub(fetched.map_err(damaged)?);
                }
            }
        }
        let bytes: u64 = files.iter().map(|(.., file)| file.text.len() as u64).sum();
        let all_bytes = match collection.size {
            TextSize::Bytes(all) => all,
            TextSize::Terms(all) => (all as f64 * bytes as f64 / terms.max(1) as f64) as u64,
        };
        self.unfetched = Unfetched {
            files: collection.files.saturating_sub((files.len() + notes.len()) as u32),
            bytes: all_bytes.saturating_sub(bytes),
            doc_freqs: collection.doc_freqs,
        };
        self.with(catalog, segments)
    }
}
