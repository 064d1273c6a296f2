//! From the bytes of a file, or a knowledge record, to what the index keeps of it.

mod record;
mod summary;

use std::borrow::Cow;
use std::panic::catch_unwind;
use std::path::Path;

use pulse_base::{Explain, Result};
use pulse_store::RepoName;
use pulse_syntax::{ChunkKind, Language, mask_secrets};
use tantivy::TantivyDocument;

pub use self::record::EXCERPT_LINES;
pub(crate) use self::record::{Chunk, Record};
use crate::ids::FileKey;
use crate::role::Role;
use crate::storage::catalog::Slot;
use crate::storage::schema::{self, Span};
use crate::{Kind, Lines, Note, Skip};

const BINARY_EXTENSIONS: &str = "7z a avif bin bmp bz2 class db dll dylib eot exe gif gz ico jar jpeg \
    jpg mo mov mp3 mp4 o ogg onnx otf pdf png pyc so sqlite tar tgz ttf wasm wav webm webp woff woff2 xz zip";

pub(crate) struct Entry {
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) record: Record,
    /// The text of the path field: its path, or a record's title and tags.
    heading: String,
    /// Declared names, headings and keys, by line from 1.
    names: Vec<(u32, String)>,
}

/// The reason to skip a file, judged by name alone. One without an extension may be a script.
pub(crate) fn skip_reason_by_name(path: &str) -> Option<Skip> {
    let extension = Path::new(path).extension().filter(|_| Language::of(path).is_none())?;
    Some(if BINARY_EXTENSIONS.split(' ').any(|known| extension.eq_ignore_ascii_case(known)) {
        Skip::Binary
    } else if pulse_syntax::is_generated(path, "") {
        Skip::Generated
    } else {
        Skip::Unsupported
    })
}

impl Entry {
    pub(crate) fn of_file(path: &str, bytes: &[u8]) -> Result<Self, Skip> {
        let text = pulse_base::decode(bytes).ok_or(Skip::Binary)?;
        let kind = match Language::detect(path, &text).map(Language::kind) {
            None if Path::new(path).extension().is_none() => return Err(Skip::Unsupported),
            None | Some(ChunkKind::Source) => Kind::Source,
            Some(ChunkKind::Doc) => Kind::Doc,
            Some(ChunkKind::Config) => Kind::Config,
        };
        if pulse_syntax::is_minified(&text) {
            return Err(Skip::Minified);
        }
        // A parser's panic on one file must not fail the whole update.
        catch_unwind(|| Self::of_text(path, kind, masked(text))).map_err(|_| Skip::Unreadable)
    }

    fn of_text(path: &str, kind: Kind, text: String) -> Self {
        let chunks = pulse_syntax::chunk(path, &text);
        let declarations: Vec<_> = chunks.iter().flat_map(|chunk| &chunk.declarations).collect();
        let names = match kind {
            Kind::Source => {
                declarations.iter().map(|declared| (declared.line, declared.name.clone())).collect()
            }
            _ => chunks.iter().filter_map(|it| Some((it.start_line, it.title.clone()?))).collect(),
        };
        let summary = (kind != Kind::Doc).then(|| summary::of_source(path, &declarations, &text));
        let role = Role::of(path, kind, pulse_syntax::is_generated(path, &text));
        let record = Record { chunks: chunks.into_iter().map(stored).collect(), summary, text };
        Self { kind, role, record, heading: path.to_owned(), names }
    }

    pub(crate) fn of_note(note: &Note) -> Self {
        let title = masked(note.title.replace(['\n', '\r'], " "));
        let heading = format!("{title} {}", note.tags.join(" ").replace('\n', " "));
        let text = format!("{heading}\n{}", mask_secrets(&note.body));
        let chunk = Chunk {
            lines: Lines { start: 1, end: note.body.lines().count().max(1) as u32 },
            bytes: heading.len() + 1..text.len(),
            title: Some(title),
            declarations: Vec::new(),
        };
        let record = Record { text, chunks: vec![chunk], summary: None };
        Self {
            kind: Kind::Knowledge,
            role: Role::Main,
            record,
            names: vec![(1, heading.clone())],
            heading,
        }
    }

    /// For knowledge, `path` is the record's id.
    pub(crate) fn into_document(
        self,
        slot: Slot,
        repo: Option<&RepoName>,
        path: &str,
    ) -> Result<TantivyDocument> {
        let Self { kind, role, record, heading, names } = self;
        let mut document = TantivyDocument::with_capacity(record.text.len() * 5 / 4);
        document.add_text(schema::TEXT, &record.text);
        document.add_text(schema::NAMES, names_by_line(&names, |name| name.into()));
        document.add_text(schema::PATH, heading);
        document
            .add_bytes(schema::OUTLINE, &serde_json::to_vec(&record).cannot("store an outline")?);
        document.add_u64(schema::SLOT, slot.into());
        document.add_u64(schema::LENGTH, record.text.len() as u64);
        for chunk in &record.chunks {
            let bytes = chunk.bytes.len().try_into().unwrap_or(u16::MAX);
            document
                .add_u64(schema::SPANS, Span { first_line: chunk.lines.start - 1, bytes }.pack());
        }
        if !matches!(role, Role::Generated | Role::History) && !record.chunks.is_empty() {
            for (key, _) in record.summaries(kind) {
                document.add_u64(schema::SUMMARY_KEYS, key);
            }
        }
        if kind == Kind::Source {
            document.add_text(schema::DECLARED, names_by_line(&names, as_one_word));
        }
        match repo.filter(|_| kind != Kind::Knowledge) {
            Some(repo) => {
                document.add_text(schema::KEYS, FileKey::of(repo.as_str(), path).to_string());
                document.add_text(schema::KEYS, schema::name_key(path));
            }
            None => document.add_text(schema::KEYS, schema::note_key(path)),
        }
        Ok(document)
    }
}

fn masked(text: String) -> String {
    match mask_secrets(&text) {
        Cow::Borrowed(_) => text,
        Cow::Owned(masked) => masked,
    }
}

fn stored(chunk: pulse_syntax::Chunk) -> Chunk {
    let is_worth_naming = |declared: &pulse_syntax::Declaration| {
        !declared.kind.is_value() || declared.name == declared.qualified_name
    };
    let declarations = chunk.declarations.into_iter().filter(is_worth_naming);
    Chunk {
        lines: Lines { start: chunk.start_line, end: chunk.end_line },
        bytes: chunk.bytes,
        title: chunk.title,
        declarations: declarations
            .map(|it| (it.qualified_name, it.start_line, it.end_line))
            .collect(),
    }
}

/// Builds a text with each name on the same line as in its file, so that positions are lines.
fn names_by_line(names: &[(u32, String)], spell: impl Fn(&str) -> Cow<str>) -> String {
    let (mut text, mut line) = (String::new(), 1);
    for (at, name) in names {
        text.extend((line..*at).map(|_| '\n'));
        line = line.max(*at);
        text.extend(spell(name).chars().filter(|&letter| letter != '\n').chain([' ']));
    }
    text
}

/// Lower-cases `name` and drops its separators, so that the tokenizer keeps it as one term.
fn as_one_word(name: &str) -> Cow<'_, str> {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
