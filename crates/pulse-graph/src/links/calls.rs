//! Reads a call: its name, its arguments, and the calls that it is chained with.

use std::iter::successors;
use std::ops::Range;

use pulse_syntax::{Form, TermId, TypeAndValue};

use crate::codebase::File;
use crate::resolve::{Expression, Resolution, Resolver, Symbol};

const MAX_DEPTH: usize = 12;

/// Names in lower case, separated by white space.
#[derive(Clone, Copy)]
pub(super) struct Names(pub(super) &'static str);

impl Names {
    pub(super) fn has(self, name: &str) -> bool {
        self.0.split_ascii_whitespace().any(|own| own.eq_ignore_ascii_case(name))
    }

    /// Whether one of them is a part of `name`, which is in lower case.
    pub(super) fn is_in(self, name: &str) -> bool {
        self.0.split_ascii_whitespace().any(|own| name.contains(own))
    }
}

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

    /// The calls within some bytes of `file`, such as a function's.
    pub(super) fn within(file: &'w File, bytes: &Range<usize>) -> impl Iterator<Item = Self> {
        Self::all_in(file).filter(|call| bytes.contains(&call.whole.term().bytes.start))
    }

    /// Every call of a chain such as `a().b().c()` that this one is in, the last first.
    pub(super) fn chain(self) -> impl Iterator<Item = Self> {
        let Range { start, end } = self.whole.term().bytes;
        let extends =
            |it: &Self| it.whole.term().bytes.start == start && it.whole.term().bytes.end >= end;
        let last = Self::all_in(self.whole.file).filter(extends).last();
        successors(last, |call| Self::of(call.receiver()?))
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
            if let Some((_, value)) = current.pair() {
                return Some(value);
            }
            let (file, content) = content_of(self.resolve(current.name().map(|_| *current)?))?;
            Some(Expression { file, id: content.value? })
        };
        successors(Some(expression), source).take(MAX_DEPTH).last().unwrap_or(expression)
    }

    /// The calls that made the receiver of `call`, then that call's receiver, and so on.
    pub(super) fn makers(&self, call: Call<'w>) -> impl Iterator<Item = Call<'w>> {
        let first = Call::of(self.origin(call.receiver().unwrap_or(call.callee)));
        successors(first, |made| Call::of(self.origin(made.receiver()?))).take(MAX_DEPTH)
    }
}

/// The type and value of a variable. A field may be declared once, and set in the constructor.
pub(super) fn content_of(resolution: Resolution<'_>) -> Option<(&File, TypeAndValue)> {
    match resolution {
        Resolution::Symbol(symbol) => {
            let mut same = Symbol::all_in(symbol.file)
                .filter(|it| it.qualified_name() == symbol.qualified_name());
            let own = symbol.definition().content;
            let value = own.value.or_else(|| same.find_map(|it| it.definition().content.value));
            Some((symbol.file, TypeAndValue { value, ..own }))
        }
        Resolution::Local(file, content) => Some((file, content)),
        _ => None,
    }
}
