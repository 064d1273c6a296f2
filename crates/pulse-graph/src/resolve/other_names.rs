//! The other names of a declaration: accessors that a compiler generates, and constants that are
//! set to it.

use pulse_syntax::{Family, Form, TermId};

use super::values::callee_name;
use super::{Expression, Resolution, Resolver, Symbol};
use crate::codebase::File;

/// Lombok's annotations, and what starts the name of each method that they make for a field.
const LOMBOK: &[(&str, &[&str])] = &[
    ("Data", &["get", "is", "set"]),
    ("Getter", &["get", "is"]),
    ("Value", &["get", "is"]),
    ("Setter", &["set"]),
    ("With", &["with"]),
];
/// Calls whose result behaves as the function that they are given, or are called on.
const FUNCTION_WRAPPERS: &str =
    "bind cache debounce forwardRef memo memoize observer partial promisify throttle";
const MAX_ASSIGNMENTS: usize = 8;

impl<'w> Symbol<'w> {
    /// `getTotal` for a Kotlin or Lombok field `total`, and the reverse for a Java getter, which
    /// Kotlin reads as a property.
    pub(crate) fn accessor_names(self) -> Vec<String> {
        let Some(class) =
            self.parent().filter(|it| self.file.family == Family::Jvm && it.kind().is_type())
        else {
            return Vec::new();
        };
        let name = self.name();
        if self.kind().is_callable() {
            let property = name.strip_prefix("get").or(name.strip_prefix("set"));
            let property = property.filter(|it| it.starts_with(char::is_uppercase));
            return property.map(|it| with_first(it, str::to_lowercase)).into_iter().collect();
        }
        let annotations = [self, class].into_iter().flat_map(|it| &it.definition().annotations);
        let annotations: Vec<_> =
            annotations.filter_map(|id| callee_name(self.expression(*id))).collect();
        let is_kotlin = self.file.path.as_str().ends_with(".kt");
        let made = LOMBOK
            .iter()
            .filter(|(it, _)| annotations.contains(it) || (is_kotlin && *it == "Data"));
        // The setter of `isOpen` is `setOpen`.
        let bare = name.strip_prefix("is").filter(|it| it.starts_with(char::is_uppercase));
        let stems = [Some(with_first(name, str::to_uppercase)), bare.map(str::to_owned)];
        let starts = made.flat_map(|(_, starts)| *starts).filter(|_| self.kind().is_value());
        starts
            .flat_map(|start| stems.iter().flatten().map(move |stem| format!("{start}{stem}")))
            .collect()
    }

    /// Whether code in `from` may call it `name`.
    pub(crate) fn answers_to(self, name: &str, from: &File) -> bool {
        let sees_accessors = self.kind().is_value() || from.path.as_str().ends_with(".kt");
        self.name() == name || (sees_accessors && self.accessor_names().iter().any(|it| it == name))
    }
}

impl<'w> Resolver<'w> {
    /// The declarations on a line of `file` that are second names for `target`, as `quick` is in
    /// `const quick = plan`.
    pub(crate) fn second_names(
        &self,
        file: &'w File,
        line: u32,
        target: Symbol<'w>,
    ) -> Vec<Symbol<'w>> {
        let is_second_name = |symbol: &Symbol<'w>| {
            let content = symbol.definition().content;
            let original =
                content.value.or(content.declared_type.filter(|_| symbol.kind().is_type()));
            original
                .and_then(|id| self.passed_on(symbol.expression(id)))
                .is_some_and(|it| it.is_same_as(target))
        };
        Symbol::all_in(file)
            .filter(|it| it.lines().contains(&line))
            .filter(is_second_name)
            .collect()
    }

    /// The declaration that `expression` stands for, through local variables, an object's entries
    /// and function wrappers.
    pub(crate) fn passed_on(&self, mut expression: Expression<'w>) -> Option<Symbol<'w>> {
        for _ in 0..MAX_ASSIGNMENTS {
            expression = match expression.form() {
                Form::Pair { value, .. } => expression.to(*value),
                Form::Call { callee, arguments } => wrapped(expression.to(*callee), arguments)?,
                Form::Name(_) | Form::Member { .. } => match self.resolve(expression) {
                    Resolution::Symbol(symbol) => return Some(symbol),
                    Resolution::Local(file, content) => Expression { file, id: content.value? },
                    _ => return None,
                },
                _ => return None,
            };
        }
        None
    }
}

fn wrapped<'w>(callee: Expression<'w>, arguments: &[TermId]) -> Option<Expression<'w>> {
    match callee.name().filter(|name| FUNCTION_WRAPPERS.split(' ').any(|it| it == *name))? {
        "bind" => callee.object(),
        _ => arguments.first().map(|id| callee.to(*id)),
    }
}

fn with_first(name: &str, change_case: fn(&str) -> String) -> String {
    let (first, rest) = name.split_at(name.ceil_char_boundary(1));
    change_case(first) + rest
}
