//! Infers an expression's type, as far as is needed to resolve its members.

use pulse_syntax::{DeclarationKind, Family, Form, TermId, TypeAndValue};

use super::{Expression, Resolution, Resolver, Symbol};
use crate::codebase::File;
use crate::modules::Module;

/// Generic types that are treated as their type argument.
const WRAPPERS: &[&str] = &[
    "Annotated",
    "Arc",
    "Awaitable",
    "Awaited",
    "Box",
    "ClassVar",
    "Final",
    "Future",
    "NonNullable",
    "Omit",
    "Option",
    "Optional",
    "Partial",
    "Pick",
    "Pin",
    "Promise",
    "Rc",
    "Readonly",
    "Required",
    "Result",
    "Task",
    "Type",
    "Union",
    "shared_ptr",
    "type",
    "unique_ptr",
];
/// Methods that return their receiver's type.
const SELF_TYPED_METHODS: &[&str] = &[
    "as_mut",
    "as_ref",
    "borrow",
    "borrow_mut",
    "clone",
    "copy",
    "default",
    "expect",
    "new",
    "unwrap",
];
const COLLECTION_METHODS: &[&str] = &["filter", "into_iter", "iter", "iter_mut", "slice", "values"];
const ITEM_METHODS: &[&str] = &["at", "find", "first", "get", "last", "next", "pop", "shift"];
/// Types that say nothing about their values.
const DYNAMIC_TYPES: &[&str] =
    &["Any", "Object", "TypeVar", "Self", "dynamic", "object", "var", "auto"];

#[derive(Clone, PartialEq)]
pub(crate) enum Value<'w> {
    /// A type or an instance of it; or an object, module or function with members of its own.
    Of(Symbol<'w>),
    Module(Module<'w>),
    /// A function, with its return type and value.
    Function(&'w File, TypeAndValue),
    /// A list or an object, written out.
    Literal(Expression<'w>),
    Collection(Box<Value<'w>>),
    External,
    Unknown,
}

impl<'w> Resolver<'w> {
    pub(crate) fn value(&self, expression: Expression<'w>) -> Value<'w> {
        let Expression { file, id } = expression;
        let at = expression.term().bytes.start;
        let answer = self.with_cycle_guard(("value", file.id, id), || match expression.form() {
            Form::Name(name)
                if DYNAMIC_TYPES.contains(&name.as_str())
                    && file.family != Family::Terraform
                    && file.code().lookup(name, at).is_none() =>
            {
                Value::Unknown
            }
            Form::Name(name) => match self.resolve(expression) {
                Resolution::Unknown if file.family.has_namespaces() => {
                    Value::Module(Module::Namespace(name.clone()))
                }
                Resolution::Unknown if is_built_in(file, name, at) => Value::External,
                resolution => self.value_of(resolution, name),
            },
            Form::Member { object, name } => match self.resolve(expression) {
                Resolution::Unknown
                    if file.family.has_namespaces()
                        && let Value::Module(Module::Namespace(path)) =
                            self.value(expression.to(*object)) =>
                {
                    Value::Module(Module::Namespace(format!("{path}.{name}")))
                }
                resolution => self.value_of(resolution, name),
            },
            Form::Module(name) => self.value_of(self.resolve(expression), name),
            Form::This => self.this(file, at),
            Form::Super => self
                .enclosing_type(file, at)
                .and_then(|own| self.bases(own).next())
                .unwrap_or(Value::Unknown),
            Form::Call { callee, arguments } => self.call(expression.to(*callee), arguments),
            Form::Index { base, arguments } => self.index(expression.to(*base), arguments),
            Form::Item(collection) => self.item(self.value(expression.to(*collection))),
            Form::Function { returns, .. } => Value::Function(file, *returns),
            Form::Either(choices) => self.most_specific(file, choices),
            Form::Pair { value, .. } => self.value(expression.to(*value)),
            Form::List(_) => Value::Literal(expression),
            Form::Text(_) => Value::External,
            Form::Join(_) | Form::Other => Value::Unknown,
        });
        answer.unwrap_or(Value::Unknown)
    }

    fn value_of(&self, resolution: Resolution<'w>, name: &str) -> Value<'w> {
        match resolution {
            Resolution::Symbol(symbol) => self.value_of_symbol(symbol),
            Resolution::Module(module) => Value::Module(module),
            Resolution::Local(file, content) => self.declared_or_assigned(file, content),
            Resolution::External if !DYNAMIC_TYPES.contains(&name) => Value::External,
            Resolution::External | Resolution::Unknown => Value::Unknown,
        }
    }

    fn value_of_symbol(&self, symbol: Symbol<'w>) -> Value<'w> {
        let definition = symbol.definition();
        let next = symbol.file.code().definitions.get(symbol.index + 1);
        // A Lua table gets its members one statement at a time.
        let is_table = symbol.file.family == Family::Lua
            && definition
                .content
                .value
                .is_some_and(|id| matches!(symbol.expression(id).form(), Form::List(_)));
        let has_members = is_table || next.is_some_and(|next| next.parent == Some(symbol.index));
        let is_property = definition.annotations.iter().any(|&id| {
            callee_name(symbol.expression(id))
                .is_some_and(|name| name.ends_with("property") || name == "setter")
        });
        let content = || self.declared_or_assigned(symbol.file, definition.content);
        match symbol.kind() {
            kind if kind.is_callable() && is_property => self.returned(content()),
            kind if kind.is_callable() => content(),
            DeclarationKind::Constant
                if let Some(owner) =
                    symbol.parent().filter(|it| it.kind() == DeclarationKind::Enum) =>
            {
                Value::Of(owner)
            }
            kind if kind.is_value() && !has_members => content(),
            _ => Value::Of(symbol),
        }
    }

    /// The declared type if it resolves, or else the type of the value.
    pub(super) fn declared_or_assigned(&self, file: &'w File, content: TypeAndValue) -> Value<'w> {
        let value = |id| self.value(Expression { file, id });
        let declared =
            content.declared_type.map(value).filter(|declared| *declared != Value::Unknown);
        declared.or_else(|| content.value.map(value)).unwrap_or(Value::Unknown)
    }

    fn this(&self, file: &'w File, at: usize) -> Value<'w> {
        match self.enclosing_type(file, at) {
            Some(own) => Value::Of(own),
            None if file.family == Family::Rust => Value::Module(Module::File(file)),
            None => Value::Unknown,
        }
    }

    fn call(&self, callee: Expression<'w>, arguments: &[TermId]) -> Value<'w> {
        let name = callee.name().unwrap_or_default();
        if matches!(callee.form(), Form::Super) {
            return self.value(callee);
        }
        let called = self.value(callee);
        // A generated getter resolves to its field, whose type it returns.
        if callee.file.family == Family::Jvm
            && matches!(self.resolve(callee), Resolution::Symbol(field) if field.kind() == DeclarationKind::Field)
            && !matches!(called, Value::Function(..))
        {
            return called;
        }
        if matches!(called, Value::Of(_) | Value::Function(..)) {
            return self.returned(called);
        }
        let receiver = callee.object().map_or(Value::Unknown, |object| self.value(object));
        let first_argument =
            || arguments.first().map_or(Value::Unknown, |id| self.value(callee.to(*id)));
        let wraps =
            callee.object().and_then(Expression::name).is_some_and(|it| WRAPPERS.contains(&it));
        match receiver {
            _ if wraps || matches!(name, "cast" | "freeze" | "type" | "Some" | "Ok") => {
                first_argument()
            }
            Value::Collection(item) if ITEM_METHODS.contains(&name) => *item,
            Value::Collection(_) if COLLECTION_METHODS.contains(&name) => receiver,
            Value::Of(_) | Value::Collection(_) if SELF_TYPED_METHODS.contains(&name) => receiver,
            // A library's constructor returns a library type, but its functions may return the
            // project's.
            _ if called == Value::External
                && name.starts_with(char::is_uppercase)
                && callee.file.family != Family::Go =>
            {
                Value::External
            }
            _ => Value::Unknown,
        }
    }

    fn returned(&self, function: Value<'w>) -> Value<'w> {
        match function {
            Value::Function(file, returns) => self.declared_or_assigned(file, returns),
            Value::Of(constructor) if constructor.kind().is_type() => function,
            _ => Value::Unknown,
        }
    }

    fn index(&self, base: Expression<'w>, arguments: &[TermId]) -> Value<'w> {
        let name = base.name().unwrap_or_default();
        // `Result<Cart, Error>` and `Annotated[Cart, …]` count as `Cart`, wherever the wrapper is
        // declared.
        if WRAPPERS.contains(&name)
            && !matches!(self.value(base), Value::Of(own) if own.kind() != DeclarationKind::Type)
        {
            let inner =
                if name == "Union" { arguments } else { &arguments[..arguments.len().min(1)] };
            return self.most_specific(base.file, inner);
        }
        let is_type = match self.resolve(base) {
            Resolution::Symbol(symbol) => symbol.kind().is_type(),
            Resolution::Local(..) => false,
            _ => matches!(self.value(base), Value::External | Value::Module(_)),
        };
        match (self.value(base), is_type) {
            (Value::Of(generic), true) => Value::Of(generic),
            (_, true) => {
                let item =
                    if name.ends_with("Generator") { arguments.first() } else { arguments.last() };
                Value::Collection(Box::new(
                    item.map_or(Value::Unknown, |id| self.value(base.to(*id))),
                ))
            }
            (collection, false) => self.item(collection),
        }
    }

    fn item(&self, collection: Value<'w>) -> Value<'w> {
        match collection {
            Value::Collection(item) => *item,
            Value::Literal(list) if let Form::List(items) = list.form() => {
                items.first().map_or(Value::Unknown, |id| self.value(list.to(*id)))
            }
            _ => Value::Unknown,
        }
    }

    /// The most informative alternative: `Cart` in `Cart | None`. External only if all of them are.
    fn most_specific(&self, file: &'w File, choices: &[TermId]) -> Value<'w> {
        let values = choices.iter().map(|&id| self.value(Expression { file, id }));
        let rank = |value: &Value| match value {
            Value::Of(_) => 0,
            Value::Unknown => 2,
            Value::External => 3,
            _ => 1,
        };
        values.min_by_key(rank).unwrap_or(Value::Unknown)
    }
}

/// The name that a call calls: `get` in `app.get(…)`.
pub(super) fn callee_name(call: Expression<'_>) -> Option<&str> {
    let Form::Call { callee, .. } = call.form() else { return None };
    call.to(*callee).name()
}

/// Whether an unresolved name is the language's own. In markup and in Lua, it may be a variable that
/// is declared where Pulse does not look.
fn is_built_in(file: &File, name: &str, at: usize) -> bool {
    file.code().lookup(name, at).is_none()
        && !file.code().is_in_markup(at)
        && file.family != Family::Lua
}
