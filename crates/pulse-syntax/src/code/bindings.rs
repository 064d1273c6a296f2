//! The names that definitions, imports, parameters and patterns bring into scope.

use tree_sitter::Node;

use super::lower::Lowering;
use super::{Binding, BindingTarget, Form, TermId, TypeAndValue};
use crate::DeclarationKind;
use crate::grammar::Shape;
use crate::tree::{Navigate, walk};

/// Fields of a pattern that hold an expression or a type, not new names.
const NON_BINDING_FIELDS: &[&str] =
    &["type", "right", "key", "condition", "size", "parameters", "value"];
const SHORTHAND_PATTERN: &str = "shorthand_property_identifier_pattern";

impl Lowering<'_> {
    pub(super) fn bind_definition(&mut self, index: usize, node: Node) {
        let definition = &self.code.definitions[index];
        let is_in_type = self.scopes.last().is_some_and(|scope| scope.is_type);
        let is_member = is_in_type
            || matches!(
                definition.declaration.kind,
                DeclarationKind::Method | DeclarationKind::Field
            );
        // Without class scope, members are resolved through their type, whose bases may be in other
        // files.
        let is_seen_by_siblings = is_in_type && self.grammar.has_class_scope;
        // Declared outside its type, as `Job.prototype.run` is.
        let is_owned = definition.parent.is_none()
            && definition.declaration.qualified_name != definition.declaration.name;
        if !definition.is_extension && !is_owned && (!is_member || is_seen_by_siblings) {
            let name = definition.declaration.name.clone();
            let from = if is_member { node.end_byte() } else { 0 };
            self.bind_name(&name, BindingTarget::Definition(index), from);
        }
    }

    /// Makes `name` another name for `term`, as an import does.
    pub(crate) fn alias(&mut self, name: &str, term: TermId) {
        self.bind_name(name, BindingTarget::Alias(term), 0);
    }

    /// Imports `shop.carts.Cart` as the member `Cart` of the module `shop.carts`.
    pub(crate) fn import_path(&mut self, path: &str, alias: Option<&str>, node: Node) {
        let (module, name) = path.rsplit_once('.').unwrap_or(("", path));
        let module = self.module(module, node);
        let term = self.member_called(module, name, node);
        self.alias(alias.unwrap_or(name), term);
    }

    pub(crate) fn import_all(&mut self, module: &str, node: Node) {
        let module = self.module(module, node);
        self.code.wildcards.push(module);
    }

    /// Makes `value` the module itself, as `module.exports = value` does.
    pub(crate) fn export_whole(&mut self, value: TermId) {
        self.code.exports.push(("default".to_owned(), value));
        self.code.wildcards.push(value);
    }

    /// Adds a string to the values that a local variable may have, as each branch of an `if` does.
    pub(crate) fn reassign(&mut self, name: Node, value: TermId) {
        let (text, at) = (name.text(self.source), name.start_byte());
        let Some(BindingTarget::Local(old)) = self.code.lookup(text, at) else { return };
        if !matches!(self.code[value].form, Form::Text(_) | Form::Join(_)) {
            return;
        }
        let value =
            Some(self.add(Form::Either(old.value.into_iter().chain([value]).collect()), name));
        let mut bindings = self.code.bindings.get_mut(text).into_iter().flatten();
        if let Some(binding) = bindings.rfind(|binding| binding.scope.contains(&at)) {
            binding.bound = BindingTarget::Local(TypeAndValue { value, ..old });
        }
    }

    fn bind_name(&mut self, name: &str, bound: BindingTarget, from: usize) {
        let scope = self.scopes.last();
        let skips_functions =
            scope.is_some_and(|scope| scope.is_type) && self.grammar.has_class_scope;
        let scope = scope.map_or(0..usize::MAX, |scope| scope.bytes.clone());
        let binding = Binding { bound, scope, from, skips_functions };
        self.code.bindings.entry(name.to_owned()).or_default().push(binding);
    }

    /// Binds parameters that are bare identifiers, with no parameter node around them.
    pub(super) fn bind_bare_parameters(&mut self, parameters: Node) {
        let is_name = |node: &Node| matches!(self.grammar.shape(*node), Shape::Name);
        let names: Vec<_> = parameters.parts().chain([parameters]).filter(is_name).collect();
        let patterns = parameters.parts().filter(|part| part.kind().ends_with("pattern"));
        let in_patterns: Vec<_> = patterns.flat_map(|pattern| self.names_in(pattern)).collect();
        for name in names.into_iter().chain(in_patterns) {
            self.non_references.insert(name.id());
            let unknown = BindingTarget::Local(TypeAndValue::default());
            self.bind_name(name.text(self.source), unknown, name.end_byte());
        }
    }

    pub(super) fn bind_each(&mut self, node: Node, pattern: &str, collection: &str) {
        let value = self.term_at(node, collection).map(|all| self.add(Form::Item(all), node));
        // In a comprehension, the variable is used before the clause that binds it.
        let is_clause = node.kind() == "for_in_clause";
        let from = node.at(collection).filter(|_| !is_clause).map_or(0, |all| all.end_byte());
        let declared_type = self.term_at(node, "type");
        self.bind(node, pattern, TypeAndValue { declared_type, value }, from);
    }

    /// Binds the names at `pattern` from the offset `from` on.
    pub(crate) fn bind(&mut self, node: Node, pattern: &str, content: TypeAndValue, from: usize) {
        let Some(whole) = node.at(pattern) else { return };
        // `self.cart = …` has no name to bind, yet may declare a field.
        self.attach(whole, content);
        for (position, name) in self.names_bound_by(node, pattern).into_iter().enumerate() {
            let share = self.destructure(whole, name, position, content);
            // A constructor's parameter can be a field as well as a variable.
            if self.attach(name, share) && !node.kind().ends_with("parameter") {
                continue;
            }
            let name = name.text(self.source);
            let share = self.keeping_type(node, name, share);
            match share.value.filter(|value| self.is_imported(*value)) {
                Some(imported) => self.alias(name, imported),
                None => self.bind_name(name, BindingTarget::Local(share), from),
            }
        }
    }

    /// Sets the type and value of the definition whose name ends where `node` does. Returns whether
    /// there is such a definition.
    pub(crate) fn attach(&mut self, node: Node, content: TypeAndValue) -> bool {
        let index = self.definition_at_name.get(&node.end_byte());
        index.map(|index| self.code.definitions[*index].content = content).is_some()
    }

    /// Assigning to a variable again does not change the type that it was declared with.
    fn keeping_type(&self, node: Node, name: &str, content: TypeAndValue) -> TypeAndValue {
        match self.code.lookup(name, node.start_byte()) {
            Some(BindingTarget::Local(earlier)) if node.kind() == "assignment" => TypeAndValue {
                declared_type: content.declared_type.or(earlier.declared_type),
                ..content
            },
            _ => content,
        }
    }

    /// The type and value that one name of a destructuring pattern receives.
    fn destructure(
        &mut self,
        whole: Node,
        name: Node,
        position: usize,
        content: TypeAndValue,
    ) -> TypeAndValue {
        if name.kind() == SHORTHAND_PATTERN
            && whole.parts().any(|part| part.start_byte() == name.start_byte())
        {
            let object = content.declared_type.or(content.value);
            let member = object.map(|object| self.member(object, name));
            return member.map(TypeAndValue::untyped).unwrap_or_default();
        }
        let takes_all = match whole.kind() {
            // Go's `cart, err := load()`, and Rust's `Some(cart)`.
            "expression_list" | "variable_list" | "tuple_struct_pattern" => position == 0,
            kind => kind.ends_with("declarator") || name.byte_range() == whole.byte_range(),
        };
        if takes_all { content } else { TypeAndValue::default() }
    }

    fn is_imported(&self, term: TermId) -> bool {
        let is_module = |term: TermId| matches!(self.code[term].form, Form::Module(_));
        is_module(term)
            || matches!(self.code[term].form, Form::Member { object, .. } if is_module(object))
    }

    pub(super) fn names_bound_by<'t>(&self, node: Node<'t>, pattern: &str) -> Vec<Node<'t>> {
        let mut cursor = node.walk();
        let several: Vec<_> = node.children_by_field_name(pattern, &mut cursor).collect();
        let patterns =
            if several.is_empty() { node.at(pattern).into_iter().collect() } else { several };
        patterns.into_iter().flat_map(|pattern| self.names_in(pattern)).collect()
    }

    fn names_in<'t>(&self, pattern: Node<'t>) -> Vec<Node<'t>> {
        let mut names = Vec::new();
        let mut skipped = Vec::new();
        walk(pattern, |node, ancestors| match self.grammar.shape(node) {
            _ if skipped.contains(&node) => false,
            Shape::Name => {
                // In Rust, `None` in a pattern is a constant and `none` a new name.
                let is_constant = self.grammar.matches_constants
                    && !ancestors.is_empty()
                    && node.text(self.source).starts_with(char::is_uppercase);
                names.extend(Some(node).filter(|_| !is_constant));
                false
            }
            // A prototype mentions a function; it does not make a variable.
            _ if node.kind() == "function_declarator" => false,
            Shape::Member(..) | Shape::Index(..) | Shape::Call(..) | Shape::Send(..) => false,
            _ => {
                // In `{ key: value }` the value is the new name.
                let fields = NON_BINDING_FIELDS
                    .iter()
                    .filter(|field| (node.kind(), **field) != ("pair_pattern", "value"));
                skipped.extend(fields.filter_map(|field| node.child_by_field_name(field)));
                true
            }
        });
        names
    }
}
