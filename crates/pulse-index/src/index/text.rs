//! A whole indexed file, from which any lines or declaration can be cut.

use pulse_base::Result;
use pulse_store::{RepoName, RepoPath};
use pulse_syntax::ends_with_name;

use super::{Index, View, VisibleDoc};
use crate::{Lines, Passage, Viewpoint};

/// A line of a longer declaration, such as a class, is shown in its chunk instead.
const MAX_ENCLOSING_LINES: u32 = 300;

/// As it was indexed, with secrets masked.
pub struct FileText {
    /// Any passage of the file, for what they all share.
    template: Passage,
    text: String,
    line_starts: Vec<usize>,
    declarations: Vec<(Lines, String)>,
    chunks: Vec<(Lines, Option<String>)>,
}

impl Index {
    /// `None` if the file is not indexed, or is empty.
    pub fn read(
        &self,
        repo: &RepoName,
        path: &RepoPath,
        viewpoint: &Viewpoint,
    ) -> Result<Option<FileText>> {
        let view = View::new(self, viewpoint);
        let file = view.file(repo, path)?.filter(|file| file.row.chunks > 0);
        file.map(|file| FileText::of(&view, &file)).transpose()
    }
}

impl FileText {
    pub(super) fn of<'a>(view: &View<'a>, file: &VisibleDoc<'a>) -> Result<Self> {
        let (page, chunk) = file.chunk(0)?;
        let template = Passage { text: String::new(), ..view.passage(file, &page, &chunk)? };
        let (mut text, mut declarations, mut chunks) = (String::new(), Vec::new(), Vec::new());
        for page in file.pages() {
            let page = page?;
            text += &page.text;
            for chunk in page.chunks {
                let declared = chunk.declarations.into_iter();
                declarations
                    .extend(declared.map(|(name, start, end)| (Lines { start, end }, name)));
                chunks.push((chunk.lines, chunk.title));
            }
        }
        let starts =
            [0].into_iter().chain(text.match_indices('\n').map(|(newline, _)| newline + 1));
        let line_starts = starts.filter(|&start| start < text.len()).collect();
        Ok(Self { template, text, line_starts, declarations, chunks })
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    pub fn whole(&self) -> Passage {
        Passage { title: None, ..self.passage(Lines { start: 1, end: self.line_count() }) }
    }

    /// The part of `lines` that the file has. Its id is its place, `REPO:PATH:START-END`.
    pub fn passage(&self, lines: Lines) -> Passage {
        let Lines { start, end } = Lines { end: lines.end.min(self.line_count()), ..lines };
        let id = match (&self.template.repo, &self.template.path) {
            (Some(repo), Some(path)) => format!("{repo}:{path}:{start}-{end}"),
            _ => self.template.id.clone(),
        };
        let lines = Lines { start, end };
        let title = self.declaration_around(lines).map(|(_, name)| name.clone());
        Passage { id, lines, title, text: self.text_of(lines).to_owned(), ..self.template.clone() }
    }

    /// The innermost declaration that has all of `lines`, or else their chunk.
    pub fn enclosing(&self, lines: Lines) -> Passage {
        let declaration = self.declaration_around(lines).map(|(lines, _)| *lines);
        if let Some(whole) = declaration.filter(|it| it.end - it.start < MAX_ENCLOSING_LINES) {
            return self.passage(whole);
        }
        let position = self.chunks.partition_point(|(chunk, _)| chunk.start <= lines.start);
        let (chunk, title) = &self.chunks[position.saturating_sub(1)];
        let whole = Lines { start: chunk.start.min(lines.start), end: chunk.end.max(lines.end) };
        let passage = self.passage(whole);
        // In source, a chunk is titled after a declaration that these lines are not in.
        let heading = title.clone().filter(|_| self.declarations.is_empty());
        Passage {
            title: self.declaration_around(lines).map(|it| it.1.clone()).or(heading),
            ..passage
        }
    }

    /// The declarations with this plain or qualified name.
    pub fn declarations_named(&self, name: &str) -> Vec<Passage> {
        let named =
            self.declarations.iter().filter(|(_, qualified)| ends_with_name(qualified, name));
        named
            .map(|(lines, name)| Passage { title: Some(name.clone()), ..self.passage(*lines) })
            .collect()
    }

    pub(super) fn text_of(&self, Lines { start, end }: Lines) -> &str {
        let offset =
            |row: u32| self.line_starts.get(row as usize).map_or(self.text.len(), |it| *it);
        let text = self.text.get(offset(start.saturating_sub(1))..offset(end)).unwrap_or_default();
        text.trim_end_matches(['\r', '\n'])
    }

    fn declaration_around(&self, lines: Lines) -> Option<&(Lines, String)> {
        let around =
            |(it, _): &&(Lines, String)| it.contains(lines.start) && it.contains(lines.end);
        self.declarations.iter().filter(around).min_by_key(|(it, _)| it.end - it.start)
    }
}
