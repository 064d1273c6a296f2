//! Looks up passages and files by id, path or name, without ranking.

use std::path::{Path, PathBuf};

use pulse_base::Result;
use pulse_store::{RepoName, RepoPath};

use super::{Index, View, VisibleDoc};
use crate::ids::ChunkId;
use crate::storage::schema;
use crate::words::{Terms, parts, words};
use crate::{Kind, Passage, Query, Role, Skip, Viewpoint};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct IndexedFile {
    pub repo: RepoName,
    pub path: RepoPath,
    pub kind: Kind,
    pub role: Role,
    /// The root of its checkout. `None` for a document in memory.
    pub root: Option<PathBuf>,
}

/// A text file of a main checkout that is not indexed.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SkippedFile {
    pub repo: RepoName,
    pub path: String,
    pub reason: Skip,
}

impl SkippedFile {
    /// Whether `query` has every word of the file's name. Data files are many and have common
    /// names, so for those it must have the ending too, or no other word.
    pub fn is_named_by(&self, query: &Query) -> bool {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        let (stem, ending) = name.split_once('.').unwrap_or((name, ""));
        let terms = |text| {
            let pieces = words(text).flat_map(|word| parts(word.text));
            pieces.filter_map(|piece| Terms::of(piece).whole).collect::<Vec<_>>()
        };
        let is_asked = |terms: &[String]| {
            !terms.is_empty() && terms.iter().all(|term| query.headline_has(term))
        };
        let (stem, ending) = (terms(stem), terms(ending));
        let is_whole_query = query.topical_words() <= stem.len();
        is_asked(&stem) && (self.reason != Skip::Unsupported || is_whole_query || is_asked(&ending))
    }
}

impl Index {
    /// The files that were left out for being too large, minified or data, in that order.
    pub fn skipped_files(&self) -> Vec<SkippedFile> {
        let catalog = &self.catalogs[0];
        let minified = catalog.rows().iter().filter_map(|row| {
            let reason =
                row.content()?.err().filter(|it| *it == Skip::Minified && row.is_in_main())?;
            let repo = catalog.repo(row)?.name.clone();
            Some(SkippedFile { repo, path: catalog.path(row).to_owned(), reason })
        });
        let unread = catalog.header.repos.iter().flat_map(|repo| {
            let files = repo.checkouts.first().map(|main| catalog.unread(main)).unwrap_or_default();
            let repo = || repo.name.clone();
            files.into_iter().map(move |it| SkippedFile {
                repo: repo(),
                path: it.path,
                reason: it.reason,
            })
        });
        let mut files: Vec<_> = minified.chain(unread).collect();
        files.sort_by_key(|file| (file.reason != Skip::TooLarge, file.reason));
        files
    }

    /// The chunk or knowledge record with this id.
    pub fn get(&self, id: &str, viewpoint: &Viewpoint) -> Result<Option<Passage>> {
        let view = View::new(self, viewpoint);
        if let Some(note) = view.with_term(schema::KEYS, &schema::note_key(id))?.pop() {
            let (page, chunk) = note.chunk(0)?;
            return view.passage(&note, &page, &chunk).map(Some);
        }
        let Some(id) = ChunkId::parse(id) else { return Ok(None) };
        for file in view.with_key(id.file)? {
            for page in file.pages() {
                let page = page?;
                if let Some(chunk) = page.chunks.iter().find(|chunk| chunk.id == id.content) {
                    return view.passage(&file, &page, chunk).map(Some);
                }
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
        let spans = file.spans();
        if spans.is_empty() {
            return Ok(None);
        }
        let position = spans.partition_point(|span| span.first_line < line).saturating_sub(1);
        let (page, chunk) = file.chunk(position)?;
        let is_inside = position + 1 < spans.len() || line <= chunk.lines.end;
        is_inside.then(|| view.passage(&file, &page, &chunk)).transpose()
    }

    /// The declarations or headings that start the file's first chunks. Empty if it is not indexed.
    pub fn titles_of(
        &self,
        repo: &RepoName,
        path: &RepoPath,
        viewpoint: &Viewpoint,
    ) -> Result<Vec<String>> {
        let Some(file) = View::new(self, viewpoint).file(repo, path)? else {
            return Ok(Vec::new());
        };
        let chunks = file.pages().next().transpose()?.unwrap_or_default().chunks;
        Ok(chunks.iter().filter_map(|chunk| chunk.title_at(chunk.lines.start).cloned()).collect())
    }

    /// As it was indexed, with secrets masked.
    pub fn text_of(&self, file: &IndexedFile, viewpoint: &Viewpoint) -> Result<Option<String>> {
        let visible = View::new(self, viewpoint).file(&file.repo, &file.path)?;
        visible.map(|visible| visible.text()).transpose()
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
        (file.kind != Kind::Knowledge).then_some(IndexedFile {
            repo,
            path,
            kind: file.kind,
            role: file.row.role(),
            root,
        })
    };
    let mut files: Vec<_> = visible.into_iter().filter_map(describe).collect();
    files.sort_by(|a, b| (&a.repo, &a.path).cmp(&(&b.repo, &b.path)));
    files
}
