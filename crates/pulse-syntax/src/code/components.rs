//! Reads a component: the expressions of its markup, and the definition that its file is.

use std::ops::Range;
use std::path::Path;
use std::time::Instant;

use tree_sitter::Tree;

use super::markup::Markup;
use super::{Binding, BindingTarget, Code, Definition, Form, Term};
use crate::languages::TSX;
use crate::lines::{Lines, line_number};
use crate::tree::{PARSE_TIMEOUT, parse_ranges};
use crate::{Declaration, DeclarationKind};

/// The expressions in the markup of a file, each with its syntax tree.
pub(super) fn parse_markup(path: &Path, lines: &Lines) -> Vec<(Range<usize>, Tree)> {
    let text = lines.text();
    let whole = |markup: Markup| markup.expressions(text, 0..text.len());
    let expressions = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("vue") => whole(Markup::Vue),
        Some("svelte" | "astro") => whole(Markup::Braces),
        Some("html") => whole(Markup::Angular),
        Some("ts") if text.contains("@Component") => {
            inline_templates(text).flat_map(|it| Markup::Angular.expressions(text, it)).collect()
        }
        _ => return Vec::new(),
    };
    let (mut bytes, started) = (text.as_bytes().to_vec(), Instant::now());
    let parse = |expression: Range<usize>| {
        // As the items of an array, `{ a: b }`, `...props` and `a(); b()` all parse.
        let (open, close) = (expression.start.checked_sub(1)?, expression.end);
        *bytes.get_mut(close)? = b']';
        bytes[open] = b'[';
        if !text[expression.clone()].contains('{') {
            bytes[expression.clone()]
                .iter_mut()
                .filter(|it| **it == b';')
                .for_each(|it| *it = b',');
        }
        let limit = PARSE_TIMEOUT.checked_sub(started.elapsed())?;
        let array = open..close + 1;
        Some((expression, parse_ranges(&TSX, lines, &bytes, &[array], limit)?))
    };
    expressions.into_iter().filter_map(parse).collect()
}

/// The content of each Angular `template: "…"`.
fn inline_templates(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("template:").filter_map(|(at, key)| {
        let literal = text[at + key.len()..].trim_start();
        let quote = literal.chars().next().filter(|quote| "`'\"".contains(*quote))?;
        let start = text.len() - literal.len() + 1;
        Some(start..start + text[start..].find(quote)?)
    })
}

impl Code {
    /// Defines a Vue, Svelte or Astro file as a class that is named after it, and exports that.
    pub(super) fn define_component(&mut self, path: &Path, lines: &Lines) {
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let declaration = Declaration {
            name: name.clone(),
            qualified_name: name.clone(),
            kind: DeclarationKind::Class,
            line: 1,
            start_line: 1,
            end_line: line_number(lines.count().saturating_sub(1)),
            doc: None,
        };
        // It stands past the end of the text, where its name hides none that the script uses.
        let bytes = lines.text().len()..lines.text().len() + 1;
        let bound = BindingTarget::Definition(self.definitions.len());
        self.definitions.push(Definition::new(declaration, bytes.clone()));
        let binding = Binding { bound, scope: bytes.clone(), from: 0, skips_functions: false };
        self.bindings.entry(name.clone()).or_default().push(binding);
        let term = self.push(Term { form: Form::Name(name), line: 1, bytes });
        self.exports.insert(0, ("default".to_owned(), term));
    }
}
