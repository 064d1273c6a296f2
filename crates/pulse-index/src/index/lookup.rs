//! Looks up passages and files by id, path or name, without ranking.

use std::path::{Path, PathBuf};

use pulse_base::Result;
use pulse_store::{RepoName, RepoPath};

use super::{Index, View, VisibleDoc};
use crate::ids::ChunkId;
use crate::storage::schema;
use crate::words::{Terms, words};
use crate::{Kind, Passage, Viewpoint};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IndexedFile {
    pub repo: RepoName,
    pub path: RepoPath,
    pub kind: Kind,
    /// The root of its checkout. `None` for a document in memory.
    pub root: Option<PathBuf>,
}

impl Index {
    /// The chunk or knowledge record with this id.
    pub fn get(&self, id: &str, viewpoint: &Viewpoint) -> Result<Option<Passage>> {
        let view = View::new(self, viewpoint);
        if let Some(note) = view.with_term(schema::KEYS, &schema::note_key(id))?.pop() {
            return view.passage(&note, &note.record()?, 0).map(Some);
        }
        let Some(id) = ChunkId::parse(id) else { return Ok(None) };
        for file in view.with_term(schema::KEYS, &id.file.to_string())? {
            let record = file.record()?;
            if let Some(position) =
                (0..record.chunks.len()).find(|&at| record.id_of(id.file, at) == id)
            {
                return view.passage(&file, &record, position).map(Some);
            }
        }
        Ok(None)
    }

    /// A blank line between two chunks counts as the first one's.
    pub fn passage_at(
        &self,
        repo: &RepoName,
        path: &RepoPath,
        line: u32,
        viewpoint: &Viewpoint,
    ) -> Result<Option<Passage>> {
        let view = View::new(self, viewpoint);
        let Some(file) = view.file(repo, path)? else { return Ok(None) };
        let record = file.record()?;
        let is_inside = record.chunks.last().is_some_and(|last| line <= last.lines.end);
        let position =
            record.chunks.iter().rposition(|chunk| chunk.lines.start <= line).unwrap_or(0);
        is_inside.then(|| view.passage(&file, &record, position)).transpose()
    }

    /// The declarations or headings that start the file's chunks. Empty if it is not indexed.
    pub fn titles_of(
        &self,
        repo: &RepoName,
        path: &RepoPath,
        viewpoint: &Viewpoint,
    ) -> Result<Vec<String>> {
        let Some(file) = View::new(self, viewpoint).file(repo, path)? else {
            return Ok(Vec::new());
        };
        let chunks = file.record()?.chunks;
        Ok(chunks.iter().filter_map(|chunk| chunk.title_at(chunk.lines.start).cloned()).collect())
    }

    /// As it was indexed, with secrets masked.
    pub fn text_of(&self, file: &IndexedFile, viewpoint: &Viewpoint) -> Result<Option<String>> {
        let visible = View::new(self, viewpoint).file(&file.repo, &file.path)?;
        visible.map(|visible| Ok(visible.record()?.text)).transpose()
    }

    /// Sorted by repository and path, as are the lists below.
    pub fn files(&self, viewpoint: &Viewpoint) -> Vec<IndexedFile> {
        let view = View::new(self, viewpoint);
        listed(&view, view.all())
    }

    /// `suffix` is a file's name, with as many whole folders before it as are known.
    pub fn files_ending_with(
        &self,
        suffix: &str,
        viewpoint: &Viewpoint,
    ) -> Result<Vec<IndexedFile>> {
        let view = View::new(self, viewpoint);
        let named = view.with_term(schema::KEYS, &schema::name_key(suffix))?;
        Ok(listed(&view, named.into_iter().filter(|file| Path::new(file.path()).ends_with(suffix))))
    }

    /// Every file that declares the name, and perhaps some that declare a longer one.
    /// Only the last word of a qualified name is used; one too short to be a term matches all files.
    pub fn files_declaring(&self, name: &str, viewpoint: &Viewpoint) -> Result<Vec<IndexedFile>> {
        let view = View::new(self, viewpoint);
        Ok(match words(name).last().and_then(|word| Terms::of(word.text).whole) {
            Some(term) => listed(&view, view.with_term(schema::NAMES, &term)?),
            None => listed(&view, view.all()),
        })
    }
}

fn listed<'a>(
    view: &View<'a>,
    visible: impl IntoIterator<Item = VisibleDoc<'a>>,
) -> Vec<IndexedFile> {
    let describe = |file: VisibleDoc<'a>| {
        let (repo, path) = (file.repo()?.clone(), RepoPath::new(file.path()).ok()?);
        let root = view.root_of(&file).map(Path::to_owned);
        (file.kind != Kind::Knowledge).then_some(IndexedFile { repo, path, kind: file.kind, root })
    };
    let mut files: Vec<_> = visible.into_iter().filter_map(describe).collect();
    files.sort_by(|a, b| (&a.repo, &a.path).cmp(&(&b.repo, &b.path)));
    files
}
