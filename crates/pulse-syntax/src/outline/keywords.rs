//! Finds declarations without a grammar: a keyword, a name, and the lines indented below them.

use super::comments::{self, Comments};
use super::{Declaration, DeclarationKind, Section, truncated};
use crate::lines::{Lines, line_number};

const MAX_DEPTH: usize = 8;
const MAX_NAME_BYTES: usize = 200;

const MODIFIERS: &[&str] = &[
    "abstract",
    "async",
    "case",
    "default",
    "export",
    "extern",
    "final",
    "implicit",
    "inline",
    "internal",
    "local",
    "open",
    "override",
    "private",
    "protected",
    "pub",
    "public",
    "sealed",
    "static",
];

fn kind_introduced_by(keyword: &str) -> Option<DeclarationKind> {
    Some(match keyword {
        "def" | "defn" | "defun" | "fn" | "fun" | "func" | "function" | "proc" | "rpc" | "sub"
        | "subroutine" => DeclarationKind::Function,
        "macro" | "defmacro" | "#define" => DeclarationKind::Macro,
        "class" | "contract" | "object" => DeclarationKind::Class,
        "struct" | "message" | "model" | "record" => DeclarationKind::Struct,
        "interface" | "protocol" | "service" | "trait" => DeclarationKind::Interface,
        "enum" => DeclarationKind::Enum,
        "type" | "newtype" | "union" => DeclarationKind::Type,
        "module" | "namespace" => DeclarationKind::Module,
        "const" => DeclarationKind::Constant,
        _ => return None,
    })
}

pub(super) fn sections(lines: &Lines) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut open: Vec<Declaration> = Vec::new();
    let mut floor = 0;
    for row in 0..lines.count() {
        let Some((kind, name)) = declared_in(lines.row(row)) else { continue };
        open.retain(|outer| outer.end_line >= line_number(row));
        let outer = open.last();
        if open.len() > MAX_DEPTH
            || (kind.is_value() && outer.is_some_and(|o| o.kind.is_callable()))
        {
            continue;
        }
        let is_method =
            kind == DeclarationKind::Function && outer.is_some_and(|o| o.kind.is_type());
        let (first_row, doc) = comments::above(lines, row, floor, Comments::ANY);
        let declaration = Declaration {
            name: name.rsplit('.').next().unwrap_or(&name).to_owned(),
            qualified_name: match outer {
                Some(outer) => format!("{}.{name}", outer.qualified_name),
                None => name,
            },
            kind: if is_method { DeclarationKind::Method } else { kind },
            line: line_number(row),
            start_line: line_number(first_row),
            end_line: line_number(last_row(lines, row)),
            doc,
        };
        sections.push(Section::declaring(declaration.clone(), open.len()));
        open.push(declaration);
        floor = row + 1;
    }
    sections
}

fn declared_in(row: &str) -> Option<(DeclarationKind, String)> {
    let words = row.trim_start().trim_start_matches('(').split_whitespace();
    let mut words = words.skip_while(|word| MODIFIERS.contains(word));
    let kind = kind_introduced_by(words.next()?)?;
    let word = truncated(words.next()?, MAX_NAME_BYTES);
    let name = word.split(|c: char| !c.is_alphanumeric() && !"_-.:".contains(c)).next()?;
    let name = name.trim_end_matches(['.', ':', '-']).replace("::", ".").replace(':', ".");
    name.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some((kind, name))
}

/// The last row that is indented below `row`, or the one that closes them.
fn last_row(lines: &Lines, row: usize) -> usize {
    let mut last = row;
    for next in (row + 1..lines.count()).filter(|next| !lines.is_blank(*next)) {
        let text = lines.trimmed(next);
        if lines.indent(next) <= lines.indent(row) && !text.starts_with(['{', ')']) {
            let closes = text.starts_with('}') || text.split_whitespace().next() == Some("end");
            return if closes && lines.indent(next) == lines.indent(row) { next } else { last };
        }
        last = next;
    }
    last
}
