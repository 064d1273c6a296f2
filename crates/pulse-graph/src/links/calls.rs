//! Reads a call: its name, its arguments, and the strings that they may evaluate to.

use std::ops::Range;
use std::sync::LazyLock;

use pulse_syntax::{Form, TermId};
use regex::Regex;

use super::pattern;
use crate::codebase::File;
use crate::resolve::{Expression, Resolution, Resolver, Symbol};

/// Marks a part of a string that is only known at run time.
pub(super) const UNKNOWN_PART: &str = "{}";

const MAX_DEPTH: usize = 8;
const MAX_STRINGS: usize = 6;
const MAX_STRING_BYTES: usize = 500;

const FORMATTERS: &[&str] = &["format", "formatted", "sprintf"];
/// Functions that put the parts of a URL together, or only change its type.
const JOINERS: &[&str] = &[
    "aslist",
    "concat",
    "create",
    "join",
    "joinpath",
    "listof",
    "of",
    "parse",
    "singleton",
    "singletonlist",
    "str",
    "uri",
    "url",
    "urljoin",
];
const CONVERTERS: &[&str] =
    &["as_str", "freeze", "into", "replace", "rstrip", "to_owned", "to_string", "tostring", "trim"];

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"%[sdv]|\{\w*\}"));

#[derive(Clone, Copy)]
pub(super) struct Call<'w> {
    pub(super) whole: Expression<'w>,
    pub(super) callee: Expression<'w>,
    arguments: &'w [TermId],
}

impl<'w> Call<'w> {
    pub(super) fn of(whole: Expression<'w>) -> Option<Self> {
        let Form::Call { callee, arguments } = whole.form() else { return None };
        let callee = match whole.to(*callee).form() {
            Form::Index { base, .. } => whole.to(*base),
            _ => whole.to(*callee),
        };
        Some(Self { whole, callee, arguments })
    }

    pub(super) fn all_in(file: &'w File) -> impl Iterator<Item = Self> {
        Expression::all_in(file).filter_map(Self::of)
    }

    pub(super) fn annotating(symbol: Symbol<'w>) -> impl Iterator<Item = Self> {
        let annotations = symbol.definition().annotations.iter();
        annotations.filter_map(move |id| Self::of(symbol.expression(*id)))
    }

    /// The definition that this call is an annotation of.
    pub(super) fn annotated(self) -> Option<Symbol<'w>> {
        Symbol::all_in(self.whole.file)
            .find(|it| it.definition().annotations.contains(&self.whole.id))
    }

    /// In lower case, since each language spells the same method its own way.
    pub(super) fn name(self) -> String {
        self.callee.name().unwrap_or_default().to_lowercase()
    }

    pub(super) fn receiver(self) -> Option<Expression<'w>> {
        self.callee.object()
    }

    /// The last name in the receiver: `client` in `self.client.get()`.
    pub(super) fn receiver_name(self) -> &'w str {
        self.receiver().and_then(Expression::name).unwrap_or_default()
    }

    pub(super) fn arguments(self) -> impl Iterator<Item = Expression<'w>> {
        self.arguments.iter().map(move |id| self.whole.to(*id))
    }

    pub(super) fn positional(self) -> impl Iterator<Item = Expression<'w>> {
        self.arguments().filter(|argument| !matches!(argument.form(), Form::Pair { .. }))
    }

    /// The bytes after the arguments, where Ruby and Kotlin put a block.
    pub(super) fn trailing_bytes(self) -> Range<usize> {
        let ends = self.arguments().chain([self.callee]).map(|it| it.term().bytes.end);
        ends.max().unwrap_or_default()..self.whole.term().bytes.end
    }

    /// The value of one of `keys`, as a named argument or in an object that is an argument.
    pub(super) fn named(self, keys: &[&str]) -> Option<Expression<'w>> {
        let parts = self.arguments().flat_map(|argument| match argument.form() {
            Form::List(parts) => parts.iter().map(|id| argument.to(*id)).collect(),
            _ => vec![argument],
        });
        let is_key = |key: &str| keys.iter().any(|wanted| key.eq_ignore_ascii_case(wanted));
        parts.into_iter().find_map(|part| match part.form() {
            Form::Pair { key, value } if is_key(key) => Some(part.to(*value)),
            Form::Name(shorthand) if is_key(shorthand) && !self.arguments.contains(&part.id) => {
                Some(part)
            }
            _ => None,
        })
    }
}

impl<'w> Resolver<'w> {
    /// Follows variables and imports back to the expression that gives `expression` its value.
    pub(super) fn origin(&self, expression: Expression<'w>) -> Expression<'w> {
        let source = |current: &Expression<'w>| {
            current.name()?;
            assigned_expression(self.resolve(*current))
        };
        std::iter::successors(Some(expression), source).take(MAX_DEPTH).last().unwrap_or(expression)
    }

    /// The strings that `expression` may evaluate to, with [`UNKNOWN_PART`] for each dynamic part.
    pub(super) fn texts(&self, expression: Expression<'w>) -> Vec<String> {
        self.texts_within(expression, MAX_DEPTH)
    }

    fn texts_within(&self, expression: Expression<'w>, depth: usize) -> Vec<String> {
        let Some(depth) = depth.checked_sub(1) else { return vec![UNKNOWN_PART.to_owned()] };
        let origin = self.origin(expression);
        let texts_of = |id: &TermId| self.texts_within(origin.to(*id), depth);
        let mut texts = match origin.form() {
            Form::Text(text) => vec![text.clone()],
            // `"%s/users" % base`
            Form::Join(parts) if let [template] = parts[..] => {
                let fill = |text: &String| PLACEHOLDER.replace_all(text, UNKNOWN_PART).into_owned();
                texts_of(&template).iter().map(fill).collect()
            }
            Form::Join(parts) => concatenate(parts.iter().map(texts_of)),
            Form::Either(choices) | Form::List(choices) => {
                choices.iter().take(MAX_STRINGS).flat_map(texts_of).collect()
            }
            Form::Pair { value, .. } => texts_of(value),
            _ => Call::of(origin).map(|call| self.result_texts(call, depth)).unwrap_or_default(),
        };
        texts.retain(|text| text != UNKNOWN_PART && text.len() <= MAX_STRING_BYTES);
        texts.truncate(MAX_STRINGS);
        if texts.is_empty() { vec![UNKNOWN_PART.to_owned()] } else { texts }
    }

    fn result_texts(&self, call: Call<'w>, depth: usize) -> Vec<String> {
        let texts_of = |expression| self.texts_within(expression, depth);
        let name = call.name();
        let is_lookup = name.contains("env")
            || name == "getproperty"
            || matches!(call.receiver_name(), "environ" | "ENV");
        match self.origin(call.callee).form() {
            // A setting's default is the best guess at its value.
            _ if is_lookup => call.arguments().skip(1).flat_map(texts_of).collect(),
            Form::Function { returns } => {
                let function = self.origin(call.callee);
                returns.value.map(|id| texts_of(function.to(id))).unwrap_or_default()
            }
            _ if FORMATTERS.contains(&name.as_str()) => self.formatted(call, depth),
            _ if name.starts_with("unwrap_or") => call.arguments().flat_map(texts_of).collect(),
            _ if CONVERTERS.contains(&name.as_str()) => {
                call.receiver().map(texts_of).unwrap_or_default()
            }
            _ if JOINERS.contains(&name.as_str()) => {
                let mut parts: Vec<_> = call.positional().map(texts_of).collect();
                // `new URL(path, base)`
                if name == "url" {
                    parts.reverse();
                }
                match name.as_str() {
                    "aslist" | "listof" | "of" => parts.concat(),
                    "concat" => concatenate(parts.into_iter()),
                    _ => concatenate(
                        parts.into_iter().flat_map(|part| [vec!["/".to_owned()], part]).skip(1),
                    ),
                }
            }
            _ => Vec::new(),
        }
    }

    /// Evaluates `format!("{}/users", base)`, `"{}/users".format(base)` and the like.
    fn formatted(&self, call: Call<'w>, depth: usize) -> Vec<String> {
        let first_text = |expression| self.texts_within(expression, depth).swap_remove(0);
        let template = call.receiver().map(first_text).filter(|text| text != UNKNOWN_PART);
        let mut values = call.positional().map(first_text);
        let Some(template) = template.or_else(|| values.next()) else { return Vec::new() };
        let (file, at) = (call.whole.file, call.whole.term().bytes.start);
        let fill = |placeholder: &regex::Captures| {
            let name = placeholder[0].trim_matches(['{', '}']);
            let value = match name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
                true => assigned_expression(self.name(file, name, at)).map(first_text),
                false => values.next(),
            };
            value.unwrap_or_else(|| UNKNOWN_PART.to_owned())
        };
        vec![PLACEHOLDER.replace_all(&template, fill).into_owned()]
    }
}

fn assigned_expression(resolution: Resolution<'_>) -> Option<Expression<'_>> {
    let (file, content) = match resolution {
        Resolution::Symbol(symbol) => (symbol.file, symbol.definition().content),
        Resolution::Local(file, content) => (file, content),
        _ => return None,
    };
    Some(Expression { file, id: content.value? })
}

/// Every way to pick one text from each part.
fn concatenate(parts: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    parts.fold(vec![String::new()], |starts, ends| {
        let joined =
            starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}{end}")));
        joined.filter(|text| text.len() <= MAX_STRING_BYTES).take(MAX_STRINGS).collect()
    })
}
