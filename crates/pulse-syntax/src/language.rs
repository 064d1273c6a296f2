//! Looks up a file's language in the table of `languages`.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ChunkKind::{self, Source};
use crate::grammar::Grammar;
use crate::languages::{Family, LANGUAGES};
use crate::packages::{Ecosystem, Toolchain};

/// How the structure of a file is found.
#[derive(Clone, Copy)]
pub(crate) enum Reader {
    Parsed(&'static Grammar),
    /// A component file: its `<script>` elements and its frontmatter are parsed.
    Scripts(&'static Grammar),
    Keywords,
    Markdown,
    Underlines,
    /// Headings start with this character.
    Prefixes(char),
    Keys,
    Paragraphs,
}

/// One row of [`LANGUAGES`].
pub(crate) struct Row {
    name: &'static str,
    kind: ChunkKind,
    pub(crate) reader: Reader,
    /// Lower-case file names, separated by spaces. Each may contain one `*`.
    files: &'static str,
    family: Family,
    pub(crate) toolchain: Option<&'static Toolchain>,
}

pub(crate) const fn row(
    name: &'static str,
    kind: ChunkKind,
    reader: Reader,
    files: &'static str,
) -> Row {
    Row { name, kind, reader, files, family: Family::Other, toolchain: None }
}

pub(crate) const fn parsed(
    name: &'static str,
    family: Family,
    grammar: &'static Grammar,
    files: &'static str,
) -> Row {
    Row { family, ..row(name, Source, Reader::Parsed(grammar), files) }
}

/// A component file, whose `<script>` elements are parsed with `grammar`.
pub(crate) const fn component(
    name: &'static str,
    grammar: &'static Grammar,
    files: &'static str,
) -> Row {
    Row { family: Family::JavaScript, ..row(name, Source, Reader::Scripts(grammar), files) }
}

pub(crate) const fn by_keywords(name: &'static str, files: &'static str) -> Row {
    row(name, Source, Reader::Keywords, files)
}

impl Row {
    pub(crate) const fn with(self, toolchain: &'static Toolchain) -> Self {
        Self { toolchain: Some(toolchain), ..self }
    }
}

/// The table's file patterns, grouped for fast lookup. Each maps to the index of its row.
#[derive(Default)]
struct FileNameIndex {
    exact: FxHashMap<&'static str, usize>,
    endings: FxHashMap<&'static str, usize>,
    globs: Vec<(&'static str, &'static str, usize)>,
}

impl FileNameIndex {
    fn new() -> Self {
        let mut names = Self::default();
        for (number, row) in LANGUAGES.iter().enumerate() {
            for pattern in row.files.split(' ') {
                match pattern.split_once('*') {
                    None => names.exact.extend([(pattern, number)]),
                    Some(("", end)) if end.starts_with('.') => {
                        names.endings.extend([(end, number)])
                    }
                    Some((start, end)) => names.globs.push((start, end, number)),
                }
            }
        }
        names
    }

    fn first_row(&self, name: &str) -> Option<usize> {
        let by_ending =
            name.match_indices('.').filter_map(|(dot, _)| self.endings.get(&name[dot..]));
        let listed = by_ending.chain(self.exact.get(name)).min().copied();
        let mut earlier =
            self.globs.iter().take_while(|(.., row)| listed.is_none_or(|it| *row < it));
        let glob = earlier
            .find(|(start, end, _)| name.strip_prefix(start).is_some_and(|it| it.ends_with(end)));
        glob.map(|(.., row)| *row).or(listed)
    }
}

/// A language that Pulse reads.
#[derive(Clone, Copy)]
pub struct Language(&'static Row);

impl Language {
    /// The language of the file at `path`, going by its name alone.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_ascii_lowercase();
        static NAMES: LazyLock<FileNameIndex> = LazyLock::new(FileNameIndex::new);
        NAMES.first_row(&name).map(|row| Self(&LANGUAGES[row]))
    }

    /// Like [`Language::of`], but also knows a script by its `#!` line and a C++ header by its text.
    pub fn detect(path: impl AsRef<Path>, text: &str) -> Option<Self> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension == "h") && is_cpp(text) {
            return Self::of("header.hpp");
        }
        Self::of(path).or_else(|| Self::of(script_named_by(text.lines().next()?)?))
    }

    /// The language with this name or file ending, in any letter case: `TypeScript` or `ts`.
    pub fn named(name: &str) -> Option<Self> {
        let row = LANGUAGES.iter().find(|row| row.name.eq_ignore_ascii_case(name));
        row.map(Self).or_else(|| Self::of(format!("file.{name}")))
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn kind(self) -> ChunkKind {
        self.0.kind
    }

    pub fn family(self) -> Family {
        self.0.family
    }

    /// Where the language's packages come from, if Pulse reads its manifests.
    pub fn ecosystem(self) -> Option<Ecosystem> {
        self.0.toolchain?.ecosystem
    }

    /// True for code that is compiled or tested; false for markup, styles, SQL and shell scripts.
    pub fn is_program(self) -> bool {
        self.kind() == Source
            && !matches!(self.reader(), Reader::Paragraphs)
            && !matches!(self.family(), Family::Shell | Family::Sql | Family::Terraform)
    }

    pub(crate) fn reader(self) -> Reader {
        self.0.reader
    }
}

fn is_cpp(header: &str) -> bool {
    const OPENINGS: &[&str] = &[
        "\nnamespace ",
        "\nclass ",
        "\ntemplate <",
        "\ntemplate<",
        "\nUSTRUCT(",
        "\npublic:",
        " : public ",
    ];
    let header = header.as_bytes();
    OPENINGS.iter().any(|opening| {
        header.starts_with(&opening.as_bytes()[1..])
            || memchr::memmem::find(header, opening.as_bytes()).is_some()
    })
}

/// A file name in the language of the interpreter on a `#!` line.
fn script_named_by(first_line: &str) -> Option<&'static str> {
    first_line.strip_prefix("#!")?.split(['/', ' ']).find_map(|word| {
        match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "sh" | "bash" | "zsh" | "dash" | "ksh" => Some("script.sh"),
            "python" | "uv" => Some("script.py"),
            "node" | "bun" => Some("script.js"),
            "ruby" => Some("script.rb"),
            "perl" => Some("script.pl"),
            "php" => Some("script.php"),
            _ => None,
        }
    })
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Language {}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ChunkKind::{Config, Doc};

    fn read_as(path: &str, text: &str) -> Option<(&'static str, ChunkKind)> {
        Language::detect(path, text).map(|language| (language.name(), language.kind()))
    }

    #[test]
    fn a_name_gives_the_language_in_any_letter_case() {
        assert_eq!(read_as("src/Main.RS", ""), Some(("Rust", Source)));
        assert_eq!(read_as("app/build.gradle.kts", ""), Some(("Gradle", Config)));
        assert_eq!(read_as("Dockerfile.prod", ""), Some(("Dockerfile", Config)));
        assert_eq!(read_as("dockerfile_test.go", ""), Some(("Go", Source)));
        assert_eq!(read_as("CMakeLists.txt", ""), Some(("Build", Config)));
        assert_eq!(read_as("docs/topics/db.txt", ""), Some(("Text", Doc)));
    }

    #[test]
    fn every_parsed_language_has_a_fixture() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/syntax/fixtures");
        let covered: Vec<_> = (folder.read_dir().unwrap())
            .filter_map(|entry| Language::of(entry.unwrap().path().file_stem()?))
            .map(Language::name)
            .collect();
        for row in LANGUAGES.iter().filter(|row| matches!(row.reader, Reader::Parsed(_))) {
            assert!(covered.contains(&row.name), "add a {} file to {}", row.name, folder.display());
        }
    }

    #[test]
    fn only_json_that_configures_something_is_read() {
        assert_eq!(read_as("tsconfig.base.json", ""), Some(("JSON", Config)));
        assert_eq!(read_as("cities.json", ""), None);
    }

    #[test]
    fn the_text_decides_where_the_name_cannot() {
        assert_eq!(read_as("bin/deploy", "#!/usr/bin/env python3\r\n"), Some(("Python", Source)));
        assert_eq!(read_as("a.h", "#pragma once\nnamespace shop {}"), Some(("C++", Source)));
        assert_eq!(read_as("a.h", "struct shop;"), Some(("C", Source)));
    }
}
