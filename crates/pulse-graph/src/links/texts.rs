//! Works out the strings that an expression may evaluate to.

use std::cell::Cell;
use std::sync::LazyLock;

use pulse_syntax::{DeclarationKind, Family, Form, TermId};
use regex::{Captures, Regex};

use super::calls::{Call, Names, content_of};
use super::{pattern, spring_settings};
use crate::resolve::{Expression, Resolution, Resolver, Symbol, Value};

/// Marks a part of a string that is only known at run time.
pub(super) const UNKNOWN_PART: &str = "{}";

const MAX_DEPTH: usize = 20;
const MAX_STEPS: u32 = 500;
const MAX_STRINGS: usize = 6;
const MAX_STRING_BYTES: usize = 500;

const FORMATTERS: Names = Names("format formatted sprintf");
const LISTS: Names = Names("aslist listof of singleton singletonlist");
/// Functions that put the parts of a URL together, or only change its type.
const JOINERS: Names = Names(
    "create fromhttpurl fromuristring join joinpath parse str trimprefix trimsuffix uri url urljoin",
);
/// Methods that add segments to the URL that they are called on.
const APPENDERS: Names = Names(
    "addpathsegment addpathsegments appendingpathcomponent appendpath joinpath path pathsegment resolve",
);
/// Methods that leave the path of their receiver as it is.
const CONVERTERS: Names = Names(
    "addqueryparameter as_str build buildandexpand encode freeze into lstrip newbuilder queryparam
     replace replaceall rstrip string strip to_owned to_string tohttpurl tostring touri touristring
     tourl trim",
);

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| pattern(r"%[sdv]|\{\w*\}"));
static DOLLAR_NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\$(\w+)"));

/// A function of the project, with the strings that one call passes to it.
pub(super) struct Frame<'w> {
    pub(super) function: Expression<'w>,
    arguments: Vec<(&'w str, Vec<String>)>,
    /// The subclass that `this` is an instance of.
    this: Option<Symbol<'w>>,
}

impl<'w> Frame<'w> {
    /// An inherited method, as it runs for `subclass`.
    pub(super) fn inherited(function: Expression<'w>, subclass: Symbol<'w>) -> Self {
        Self { function, arguments: Vec::new(), this: Some(subclass) }
    }
}

#[derive(Clone, Copy)]
struct Evaluator<'a, 'w> {
    resolver: &'a Resolver<'w>,
    frame: Option<&'a Frame<'w>>,
    depth: usize,
    steps: &'a Cell<u32>,
}

impl<'w> Resolver<'w> {
    /// The strings that `expression` may evaluate to, with [`UNKNOWN_PART`] for each dynamic part.
    pub(super) fn texts(&self, expression: Expression<'w>) -> Vec<String> {
        self.texts_in(expression, None)
    }

    /// Like [`Self::texts`], where the parameters of `frame` have its arguments as their values.
    pub(super) fn texts_in(
        &self,
        expression: Expression<'w>,
        frame: Option<&Frame<'w>>,
    ) -> Vec<String> {
        Evaluator { resolver: self, frame, depth: 0, steps: &Cell::new(0) }.texts(expression)
    }

    /// The first string of `expression` of which anything is known.
    pub(super) fn text(&self, expression: Expression<'w>) -> Option<String> {
        self.texts(expression).into_iter().find(|text| text != UNKNOWN_PART)
    }

    /// The frame of `call`, made from `outer`. `None` unless it is to a function of the project.
    pub(super) fn frame(&self, call: Call<'w>, outer: Option<&Frame<'w>>) -> Option<Frame<'w>> {
        Evaluator { resolver: self, frame: outer, depth: 0, steps: &Cell::new(0) }.frame(call)
    }
}

impl<'w> Evaluator<'_, 'w> {
    fn texts(self, expression: Expression<'w>) -> Vec<String> {
        self.steps.set(self.steps.get() + 1);
        let is_within_limits = self.depth < MAX_DEPTH && self.steps.get() < MAX_STEPS;
        let mut texts = match is_within_limits || expression.text().is_some() {
            true => Self { depth: self.depth + 1, ..self }.evaluate(expression),
            false => Vec::new(),
        };
        // In `id ?? ""`, the empty string is no better guess than the unknown one.
        if texts.iter().any(|text| text == UNKNOWN_PART)
            && !texts.iter().any(|text| text.contains(['/', '?']))
        {
            texts.retain(|text| !text.is_empty());
        }
        texts.retain(|text| text != UNKNOWN_PART && text.len() <= MAX_STRING_BYTES);
        texts.truncate(MAX_STRINGS);
        if texts.is_empty() { vec![UNKNOWN_PART.to_owned()] } else { texts }
    }

    fn frame(self, call: Call<'w>) -> Option<Frame<'w>> {
        let (file, content) = content_of(self.resolve(call.callee))?;
        let function = self.resolver.origin(Expression { file, id: content.value? });
        let Form::Function { parameters, .. } = function.form() else { return None };
        let positional = parameters.iter().map(String::as_str).zip(call.positional());
        let arguments = positional.chain(call.arguments().filter_map(Expression::pair));
        let arguments = arguments.filter(|(_, it)| !matches!(it.form(), Form::List(_)));
        let arguments = arguments.map(|(name, it)| (name, self.texts(it))).collect();
        Some(Frame { function, arguments, this: self.subclass(call.callee) })
    }

    /// The subclass in which to look up `this.member`, if the frame has one.
    fn subclass(self, member: Expression<'w>) -> Option<Symbol<'w>> {
        self.frame?
            .this
            .filter(|_| member.object().is_some_and(|it| matches!(it.form(), Form::This)))
    }

    fn resolve(self, name: Expression<'w>) -> Resolution<'w> {
        match self.subclass(name).zip(name.name()) {
            Some((class, member)) => self.resolver.member(name.file, &Value::Of(class), member),
            None => self.resolver.resolve(name),
        }
    }

    fn evaluate(self, expression: Expression<'w>) -> Vec<String> {
        let texts_of = |id: &TermId| self.texts(expression.to(*id));
        match expression.form() {
            // Kotlin's grammar leaves `$name` in the text.
            Form::Text(text)
                if text.contains('$')
                    && !text.contains("${")
                    && expression.file.path.as_str().ends_with(".kt") =>
            {
                let value = |found: &Captures| {
                    self.in_scope(expression, &found[1]).unwrap_or(UNKNOWN_PART.to_owned())
                };
                vec![DOLLAR_NAME.replace_all(text, value).into_owned()]
            }
            Form::Text(text) => {
                vec![spring_settings::expand(self.resolver.codebase, expression.file, text)]
            }
            Form::Name(_) | Form::Member { .. } => {
                self.variable(expression, self.resolve(expression)).unwrap_or_default()
            }
            // `"%s/users" % base`
            Form::Join(parts) if let [template] = parts[..] => {
                let fill = |text: &String| PLACEHOLDER.replace_all(text, UNKNOWN_PART).into_owned();
                texts_of(&template).iter().map(fill).collect()
            }
            Form::Join(parts) => join(parts.iter().map(texts_of), ""),
            Form::Either(choices) | Form::List(choices) => {
                choices.iter().take(MAX_STRINGS).flat_map(texts_of).collect()
            }
            Form::Pair { value, .. } => texts_of(value),
            _ => Call::of(expression).map(|call| self.result(call)).unwrap_or_default(),
        }
    }

    fn variable(self, name: Expression<'w>, resolution: Resolution<'w>) -> Option<Vec<String>> {
        let is_field =
            matches!(resolution, Resolution::Symbol(it) if it.definition().content.value.is_none());
        let (file, content) = content_of(resolution)?;
        let [declared_type, value] =
            [content.declared_type, content.value].map(|id| Some(Expression { file, id: id? }));
        // A parameter has no value, or a plain default; anything else was assigned later.
        if value.is_none_or(|it| matches!(it.form(), Form::Text(_) | Form::Other))
            && let Some(argument) = self.argument(name)
        {
            return Some(argument);
        }
        if let Some(setting) = spring_settings::injected_into(file, name.name()?) {
            return Some(self.texts(setting));
        }
        let allowed = declared_type
            .filter(|_| file.family == Family::JavaScript && (is_field || value.is_none()));
        let allowed = allowed.map(|it| self.allowed_by(it)).filter(|texts| !texts.is_empty());
        allowed.or_else(|| Some(self.texts(value?)))
    }

    fn argument(self, name: Expression<'w>) -> Option<Vec<String>> {
        let Frame { function, arguments, .. } = self.frame?;
        let is_inside =
            name.file == function.file && function.term().bytes.contains(&name.term().bytes.start);
        let Form::Name(name) = name.form() else { return None };
        arguments
            .iter()
            .find(|(parameter, _)| is_inside && parameter == name)
            .map(|(_, texts)| texts.clone())
    }

    /// The strings of a TypeScript type such as `"issues" | "epics"`, or of an enum.
    fn allowed_by(self, declared: Expression<'w>) -> Vec<String> {
        self.steps.set(self.steps.get() + 1);
        let inner = Self { depth: self.depth + 1, ..self };
        let allowed = |symbol: Symbol<'w>| {
            let content = symbol.definition().content;
            let written = content.value.or(content.declared_type);
            written.map(|id| inner.allowed_by(symbol.expression(id))).unwrap_or_default()
        };
        match declared.form() {
            _ if self.depth >= MAX_DEPTH || self.steps.get() >= MAX_STEPS => Vec::new(),
            Form::Text(text) => vec![text.clone()],
            Form::Either(choices) => {
                choices.iter().flat_map(|id| inner.allowed_by(declared.to(*id))).collect()
            }
            Form::Name(_) | Form::Member { .. } => match self.resolver.resolve(declared) {
                Resolution::Symbol(own) if own.kind() == DeclarationKind::Enum => {
                    Symbol::all_in(own.file)
                        .filter(|it| it.parent() == Some(own))
                        .flat_map(allowed)
                        .collect()
                }
                Resolution::Symbol(own) => allowed(own),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    fn result(self, call: Call<'w>) -> Vec<String> {
        let texts_of = |expression| self.texts(expression);
        let name = call.name();
        // A setting's default is the best guess at its value.
        if name.contains("env")
            || name == "getproperty"
            || matches!(call.receiver_name(), "environ" | "ENV")
        {
            return call.arguments().skip(1).flat_map(texts_of).collect();
        }
        // A `join` of the project's own is a loop, of which only the name can be understood.
        if name != "join"
            && let Some(returned) = self.returned_by(call)
        {
            return returned;
        }
        let receiver = || call.receiver().map(texts_of).unwrap_or_default();
        let is_on_url = || receiver().iter().any(|text| text != UNKNOWN_PART);
        let mut parts = call.arguments().map(texts_of);
        match name.as_str() {
            _ if FORMATTERS.has(&name) => self.formatted(call),
            _ if name.starts_with("unwrap_or") || LISTS.has(&name) => parts.flatten().collect(),
            "replace" if let Some(old) = call.positional().next().and_then(Expression::text) => {
                let new = parts.nth(1).unwrap_or_default().concat();
                receiver().iter().map(|text| text.replace(old, &new)).collect()
            }
            _ if CONVERTERS.has(&name) => receiver(),
            "concat" => join(call.receiver().map(texts_of).into_iter().chain(parts), ""),
            // `[base, "users"].join("/")`, and Python's `"/".join([base, "users"])`.
            "join"
                if let Some(list) = call
                    .receiver()
                    .into_iter()
                    .chain(call.arguments())
                    .find(|it| it.items().count() > 0) =>
            {
                let separator =
                    if call.receiver() == Some(list) { parts.next() } else { Some(receiver()) };
                join(list.items().map(texts_of), &separator.unwrap_or_default().concat())
            }
            // `new URL(path, base)`
            "url" => join(parts.collect::<Vec<_>>().into_iter().rev(), "/"),
            _ if APPENDERS.has(&name)
                && (is_on_url() || !JOINERS.has(&name))
                && call.receiver().is_some() =>
            {
                join([receiver()].into_iter().chain(parts), "/")
            }
            _ if JOINERS.has(&name) => join(parts, "/"),
            _ => Vec::new(),
        }
    }

    fn returned_by(self, call: Call<'w>) -> Option<Vec<String>> {
        let is_recursive = |it: &Frame| self.frame.is_some_and(|own| own.function == it.function);
        let frame = self.frame(call).filter(|it| !is_recursive(it))?;
        let Form::Function { returns, .. } = frame.function.form() else { return None };
        let texts =
            Evaluator { frame: Some(&frame), ..self }.texts(frame.function.to(returns.value?));
        Some(texts).filter(|texts| texts != &[UNKNOWN_PART])
    }

    /// Evaluates `format!("{}/users", base)`, `"{}/users".format(base)` and the like.
    fn formatted(self, call: Call<'w>) -> Vec<String> {
        let first_text = |expression| self.texts(expression).swap_remove(0);
        let template = call.receiver().map(first_text).filter(|text| text != UNKNOWN_PART);
        let mut values = call.positional().map(first_text);
        let Some(template) = template.or_else(|| values.next()) else { return Vec::new() };
        let fill = |placeholder: &Captures| {
            let name = placeholder[0].trim_matches(['{', '}']);
            let value = match name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
                true => {
                    call.named(&[name]).map(first_text).or_else(|| self.in_scope(call.whole, name))
                }
                false => values.next(),
            };
            value.unwrap_or_else(|| UNKNOWN_PART.to_owned())
        };
        vec![PLACEHOLDER.replace_all(&template, fill).into_owned()]
    }

    /// The first string of the variable that `name` means at `place`.
    fn in_scope(self, place: Expression<'w>, name: &str) -> Option<String> {
        let (file, content) =
            content_of(self.resolver.name(place.file, name, place.term().bytes.start))?;
        self.texts(Expression { file, id: content.value? }).into_iter().next()
    }
}

/// Every way to pick one text from each part, with `separator` between them.
fn join(parts: impl Iterator<Item = Vec<String>>, separator: &str) -> Vec<String> {
    let append = |starts: Vec<String>, ends: Vec<String>| {
        let joined = starts
            .iter()
            .flat_map(|start| ends.iter().map(move |end| format!("{start}{separator}{end}")));
        joined.filter(|text| text.len() <= MAX_STRING_BYTES).take(MAX_STRINGS).collect()
    };
    parts.reduce(append).unwrap_or_default()
}
