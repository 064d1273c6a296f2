//! The structure of a file: its declarations, headings or keys.

pub(crate) mod comments;
mod folding;
mod headings;
mod keys;
mod keywords;
pub(crate) mod parsed;

use std::ops::Range;
use std::path::Path;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use self::folding::Bodies;
use self::folding::Folded;
pub use self::headings::{DocSection, doc_sections};
use crate::chunk::kind_and_reader;
use crate::grammar::Grammar;
use crate::language::Reader;
use crate::lines::Lines;
use crate::tree::PARSE_TIMEOUT;

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum DeclarationKind {
    Function,
    Method,
    Macro,
    Class,
    Struct,
    /// An interface, trait or protocol.
    Interface,
    Enum,
    /// An alias, or a type of no other kind.
    Type,
    Module,
    /// A constant, or a member of an enum.
    Constant,
    Variable,
    Field,
    /// A table or view in SQL.
    Table,
    /// A block in Terraform; an index, trigger or sequence in SQL.
    Resource,
}

impl DeclarationKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub const fn is_callable(self) -> bool {
        matches!(self, Self::Function | Self::Method | Self::Macro)
    }

    pub const fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Struct | Self::Interface | Self::Enum | Self::Type)
    }

    pub const fn is_value(self) -> bool {
        matches!(self, Self::Constant | Self::Variable | Self::Field)
    }
}

/// A name that a file introduces. Lines count from 1.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    pub name: String,
    /// Prefixed with its enclosing declarations, joined by dots in every language: `Client.send`.
    pub qualified_name: String,
    pub kind: DeclarationKind,
    /// The line of the name.
    pub line: u32,
    /// The first line, its doc comment and attributes included.
    pub start_line: u32,
    pub end_line: u32,
    /// The first paragraph of its doc comment, as plain text on one line.
    pub doc: Option<String>,
}

impl Declaration {
    /// Whether `name`, plain or qualified with `.`, `::` or `#`, means this declaration.
    pub fn is_named(&self, name: &str) -> bool {
        ends_with_name(&self.qualified_name, name)
    }
}

/// Whether `name`, plain or qualified with `.`, `::` or `#`, is the end of `qualified`.
pub fn ends_with_name(qualified: &str, name: &str) -> bool {
    let ends_with = |name: &str| {
        qualified
            .strip_suffix(name)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', ' ']))
    };
    ends_with(name) || ends_with(&name.replace("::", ".").replace(['#', '\\'], "."))
}

/// The declarations of a file, in order.
pub fn outline(path: impl AsRef<Path>, text: &str) -> Vec<Declaration> {
    let (_, reader) = kind_and_reader(path.as_ref(), text);
    let lines = Lines::new(text);
    sections(reader, &lines, PARSE_TIMEOUT)
        .unwrap_or_else(|| unparsed_sections(reader, &lines))
        .into_iter()
        .filter_map(|section| section.declaration)
        .collect()
}

/// The rows of one declaration, heading or key. A file's sections are sorted by their first rows.
pub(crate) struct Section {
    pub(crate) rows: Range<usize>,
    /// How many sections enclose this one.
    pub(crate) depth: usize,
    pub(crate) title: String,
    /// True for a field or variable, which gives a chunk its title only as a last resort.
    pub(crate) is_minor: bool,
    pub(crate) declaration: Option<Declaration>,
}

impl Section {
    fn titled(title: String, rows: Range<usize>) -> Self {
        Self { rows, depth: 0, title, is_minor: false, declaration: None }
    }

    fn declaring(declaration: Declaration, depth: usize) -> Self {
        Self {
            rows: declaration.start_line as usize - 1..declaration.end_line as usize,
            depth,
            title: declaration.qualified_name.clone(),
            is_minor: declaration.kind.is_value(),
            declaration: Some(declaration),
        }
    }
}

/// Returns `None` when parsing takes longer than `limit`.
pub(crate) fn sections(reader: Reader, lines: &Lines, limit: Duration) -> Option<Vec<Section>> {
    let Some(grammar) = reader.grammar() else { return Some(unparsed_sections(reader, lines)) };
    if let Some(folded) = grammar.bodies.and_then(|bodies| Folded::of(lines, bodies)) {
        let sections = parsed_sections(reader, grammar, &Lines::new(&folded.text), limit)?;
        if folded.is_confirmed_by(&sections) {
            return Some(sections);
        }
    }
    parsed_sections(reader, grammar, lines, limit)
}

fn parsed_sections(
    reader: Reader,
    grammar: &Grammar,
    lines: &Lines,
    limit: Duration,
) -> Option<Vec<Section>> {
    let tree = reader.parse(lines, limit)?;
    let section = |site: parsed::DeclarationNode| {
        let mut section = Section::declaring(site.declaration, site.depth);
        section.declaration.take_if(|_| site.is_extension);
        section
    };
    let mut sections: Vec<_> =
        parsed::sites(grammar, &tree, lines).into_iter().map(section).collect();
    sections.sort_by_key(|section| section.rows.start);
    Some(sections)
}

pub(crate) fn unparsed_sections(reader: Reader, lines: &Lines) -> Vec<Section> {
    match reader {
        Reader::Parsed(_) | Reader::Scripts(_) | Reader::Keywords => keywords::sections(lines),
        Reader::Markdown | Reader::Underlines | Reader::Prefixes(_) => {
            headings::sections(reader, lines)
        }
        Reader::Keys => keys::sections(lines),
        Reader::Paragraphs => Vec::new(),
    }
}

/// Truncates an implausibly long name or title.
fn truncated(text: &str, max_bytes: usize) -> &str {
    &text[..text.floor_char_boundary(max_bytes)]
}
