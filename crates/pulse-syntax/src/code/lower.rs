//! Lowers a syntax tree to [`Code`], children first.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::{Node, Tree};

use super::{Code, Definition, Form, Term, TermId, TypeAndValue};
use crate::grammar::{Grammar, Shape};
use crate::lines::line_number;
use crate::outline::parsed::DeclarationNode;
use crate::tree::{Navigate, walk};

/// Operators whose result is one of their operands, and those that concatenate strings.
const CHOICE_OPERATORS: &[&str] = &["||", "??", "?:", "or", "|"];
const CONCAT_OPERATORS: &[&str] = &["+", ".", "..", "<>"];

/// A function, a class's body or a block that the walk is inside.
pub(super) struct Scope {
    pub(super) bytes: Range<usize>,
    pub(super) is_type: bool,
    /// The values of a function's `return` statements; `None` for other scopes.
    returned: Option<Vec<TermId>>,
}

pub(crate) struct Lowering<'a> {
    pub(super) grammar: &'a Grammar,
    pub(crate) source: &'a str,
    pub(crate) code: Code,
    pub(super) scopes: Vec<Scope>,
    /// The term that each node became.
    terms: FxHashMap<usize, TermId>,
    /// Identifiers that are not references: a member's name, a key or a new variable.
    pub(super) non_references: FxHashSet<usize>,
    definition_at_node: FxHashMap<usize, usize>,
    /// Definitions by the offset at which their name ends.
    pub(super) definition_at_name: FxHashMap<usize, usize>,
    name_ends: Vec<usize>,
    /// The current type annotation, in which a quoted name is a type: `def f() -> "Cart"`.
    pub(super) type_bytes: Range<usize>,
}

impl<'a> Lowering<'a> {
    pub(super) fn new(grammar: &'a Grammar, source: &'a str, sites: Vec<DeclarationNode>) -> Self {
        let name_ends: Vec<_> = sites.iter().map(|site| site.name_bytes.end).collect();
        let declaring = sites.iter().enumerate().filter(|(_, site)| !site.is_extension);
        let definition_at_name =
            declaring.map(|(index, site)| (site.name_bytes.end, index)).collect();
        let definition_at_node = sites.iter().map(|site| site.node.id()).zip(0..).collect();
        let define = |site: DeclarationNode| Definition {
            parent: site.parent,
            is_extension: site.is_extension,
            ..Definition::new(site.declaration, site.node.byte_range())
        };
        Self {
            grammar,
            source,
            code: Code { definitions: sites.into_iter().map(define).collect(), ..Code::default() },
            scopes: Vec::new(),
            terms: FxHashMap::default(),
            non_references: FxHashSet::default(),
            definition_at_node,
            definition_at_name,
            name_ends,
            type_bytes: 0..0,
        }
    }

    pub(super) fn lower(&mut self, grammar: &'a Grammar, tree: &Tree) {
        self.grammar = grammar;
        let mut open: Vec<Node> = Vec::new();
        walk(tree.root_node(), |node, ancestors| {
            for closed in open.drain(ancestors.len()..).rev() {
                self.leave(closed);
            }
            open.push(node);
            node.is_named() && self.enter(node, ancestors)
        });
        for closed in open.into_iter().rev() {
            self.leave(closed);
        }
    }

    /// Returns whether to visit the node's children.
    fn enter(&mut self, node: Node, ancestors: &[Node]) -> bool {
        if let Some(&index) = self.definition_at_node.get(&node.id()) {
            self.bind_definition(index, node);
        }
        match self.shape(node) {
            Shape::Name => {
                self.reference(node, ancestors);
                return false;
            }
            Shape::Import(read) => {
                read(self, node);
                return false;
            }
            Shape::Word | Shape::Ignored => return false,
            Shape::Member(_, name) | Shape::Send(_, name, _) | Shape::Pair(name, _) => {
                self.mark_non_reference(node.at(name));
            }
            Shape::Bind(pattern, ..) | Shape::Each(pattern, _) => {
                let names = self.names_bound_by(node, pattern);
                self.non_references.extend(names.iter().map(Node::id));
            }
            Shape::QuotedTypes => self.type_bytes = node.byte_range(),
            _ => {}
        }
        self.open_scope(node);
        true
    }

    fn shape(&self, node: Node) -> Shape {
        match self.grammar.shape(node) {
            Shape::Argument if node.parts().nth(1).is_some() => Shape::Pair("^", "$"),
            shape => shape,
        }
    }

    fn open_scope(&mut self, node: Node) {
        let (is_type, returned) = match self.grammar.shape(node) {
            Shape::Function(_) => (false, Some(Vec::new())),
            Shape::Type(_) => (true, None),
            Shape::Block => (false, None),
            _ => return,
        };
        self.scopes.push(Scope { bytes: node.byte_range(), is_type, returned });
        if let Some(parameters) = node.at(self.grammar.bare_parameters).filter(|_| !is_type) {
            self.bind_bare_parameters(parameters);
        }
        // The name in `return function log() {…}` is seen only from inside.
        if node.kind() == "function_expression"
            && let Some(name) = node.at("name").filter(|name| !self.is_declared_name(*name))
        {
            self.bind_bare_parameters(name);
        }
    }

    fn leave(&mut self, node: Node) {
        if node.is_named()
            && let Some(term) = self.compose(node)
        {
            self.terms.insert(node.id(), term);
        }
    }

    fn compose(&mut self, node: Node) -> Option<TermId> {
        let form = match self.shape(node) {
            Shape::Name | Shape::Import(_) | Shape::Ignored => return None,
            Shape::Plain | Shape::Argument | Shape::QuotedTypes => return self.only_child(node),
            Shape::Same(path) => return self.term_at(node, path),
            Shape::Custom(read) => return read(self, node),
            Shape::Member(object, name) => return self.member_or_name(node, object, name),
            Shape::Text | Shape::Word => return self.string(node),
            Shape::Function(returns) => return Some(self.function(node, returns)),
            Shape::Call(callee, arguments) => {
                let callee = self.term_at(node, callee)?;
                return Some(self.call(node, callee, arguments));
            }
            Shape::Send(receiver, name, arguments) => {
                let callee = self.member_or_name(node, receiver, name)?;
                return Some(self.call(node, callee, arguments));
            }
            Shape::This => Form::This,
            Shape::Super => Form::Super,
            Shape::List => Form::List(self.each_part(node)),
            Shape::Either(first, second) => Form::Either(
                [first, second].iter().filter_map(|path| self.term_at(node, path)).collect(),
            ),
            Shape::Index(base, arguments) => {
                let (base, arguments) = (self.term_at(node, base)?, node.at(arguments)?);
                let one = self.term(arguments).map(|term| vec![term]);
                Form::Index { base, arguments: one.unwrap_or_else(|| self.each_part(arguments)) }
            }
            Shape::Pair(key, value) => {
                let (key, value) = (node.at(key)?, self.term_or_other(node.at(value)?));
                self.attach(key, TypeAndValue::untyped(value));
                let key = key.text(self.source).trim_matches(['"', '\'', ':', ' ']).to_owned();
                Form::Pair { key, value }
            }
            Shape::Operator => self.operation(node)?,
            statement => {
                self.finish_statement(node, statement);
                return None;
            }
        };
        Some(self.add(form, node))
    }

    fn finish_statement(&mut self, node: Node, shape: Shape) {
        match shape {
            Shape::Bind(pattern, declared_type, value) => {
                let (declared_type, value) =
                    (self.term_at(node, declared_type), self.term_at(node, value));
                self.bind(node, pattern, TypeAndValue { declared_type, value }, node.end_byte());
            }
            Shape::Each(pattern, collection) => self.bind_each(node, pattern, collection),
            Shape::Return => {
                let value = node.parts().next().and_then(|value| self.term(value));
                let function =
                    self.scopes.iter_mut().rev().find_map(|scope| scope.returned.as_mut());
                if let Some(returned) = function {
                    returned.extend(value);
                }
            }
            Shape::Annotation(name, arguments) => self.annotate(node, name, arguments),
            Shape::Type(bases) => {
                self.scopes.pop();
                let lists = bases.split(' ').filter_map(|path| node.at(path));
                let bases = lists.flat_map(|list| self.outermost_terms(list)).collect();
                self.extend(node, bases);
            }
            _ => drop(self.scopes.pop()),
        }
    }

    /// Records the base types of the type that `node` defines.
    pub(crate) fn extend(&mut self, node: Node, bases: Vec<TermId>) {
        if let Some(&index) = self.definition_at_node.get(&node.id()) {
            self.code.definitions[index].bases = bases;
        }
    }

    fn reference(&mut self, node: Node, ancestors: &[Node]) {
        if self.non_references.contains(&node.id()) || self.is_declared_name(node) {
            return;
        }
        let name = node.text(self.source);
        let parent = ancestors.last().map_or("", Node::kind);
        // `<html>` is a tag, and `<Page>` a name.
        if parent.starts_with("jsx_")
            && parent.ends_with("element")
            && name.starts_with(char::is_lowercase)
        {
            return;
        }
        let before = &self.source[..self.source.floor_char_boundary(node.start_byte())];
        let is_in_macro = parent == "token_tree";
        let term = match before.strip_suffix("::").or(before.strip_suffix('.')) {
            // A macro's arguments are bare tokens, in which `a.b` is still a member.
            Some(object) if is_in_macro && !object.ends_with('.') => {
                let previous = self.code.terms.last().filter(|it| it.bytes.end == object.len());
                let previous = previous.map(|_| TermId(self.code.terms.len() as u32 - 1));
                let object = previous.unwrap_or_else(|| self.add(Form::Other, node));
                self.member(object, node)
            }
            _ if self.grammar.this_words.contains(&name) => self.add(Form::This, node),
            _ if name == "super" => self.add(Form::Super, node),
            _ => self.name(node),
        };
        self.terms.insert(node.id(), term);
    }

    pub(crate) fn is_declared_name(&self, name: Node) -> bool {
        self.definition_at_name.contains_key(&name.end_byte())
    }

    fn mark_non_reference(&mut self, mut name: Option<Node>) {
        while let Some(node) = name {
            self.non_references.insert(node.id());
            name = node.named_child(0).filter(|child| child.start_byte() == node.start_byte());
        }
    }

    fn member_or_name(&mut self, node: Node, object: &str, name: &str) -> Option<TermId> {
        let mut name = node.at(name).filter(|name| !self.is_declared_name(*name))?;
        // `Get<T>` is called `Get`.
        while let Some(inner) =
            name.named_child(0).filter(|inner| inner.start_byte() == name.start_byte())
        {
            name = inner;
        }
        let Some(object) = node.at(object).filter(|object| object.end_byte() <= name.start_byte())
        else {
            return Some(self.name(name));
        };
        // In some grammars `this` is a bare keyword, not a node that becomes a term.
        let object = match self.grammar.this_words.contains(&object.text(self.source)) {
            true => self.add(Form::This, object),
            false => self.term_or_other(object),
        };
        Some(self.member(object, name))
    }

    pub(crate) fn call(&mut self, node: Node, callee: TermId, arguments: &str) -> TermId {
        let arguments = node.at(arguments).map(|list| self.each_part(list)).unwrap_or_default();
        let line = self.code[callee].line;
        self.code.push(Term {
            form: Form::Call { callee, arguments },
            line,
            bytes: node.byte_range(),
        })
    }

    fn function(&mut self, node: Node, returns: &str) -> TermId {
        let mut returned = self.scopes.pop().and_then(|scope| scope.returned).unwrap_or_default();
        returned.extend(self.term_at(node, "body"));
        let value = (!returned.is_empty()).then(|| self.add(Form::Either(returned), node));
        let returns = TypeAndValue { declared_type: self.term_at(node, returns), value };
        let parameters = self.parameter_names(node);
        let function = self.add(Form::Function { parameters, returns }, node);
        if let Some(&index) = self.definition_at_node.get(&node.id()) {
            // A getter is used like a field.
            let is_getter = node.has_token("get")
                || node.at("signature/getter_signature|getter_signature").is_some();
            self.code.definitions[index].content =
                if is_getter { returns } else { TypeAndValue::untyped(function) };
        }
        self.code.functions.push(node.byte_range());
        function
    }

    fn parameter_names(&self, function: Node) -> Vec<String> {
        const LISTS: &str =
            "parameters|function_value_parameters|signature/parameters|signature/^/parameters";
        let list = function.at(LISTS).into_iter().flat_map(Navigate::parts);
        let names = function.at("parameter").into_iter().chain(list);
        let names = names.filter_map(|it| it.at("pattern|name|^|.")).map(|it| it.text(self.source));
        names.filter(|name| !self.grammar.this_words.contains(name)).map(str::to_owned).collect()
    }

    fn operation(&mut self, node: Node) -> Option<Form> {
        let (left, right) = (node.at("^")?, node.at("$")?);
        let operator = self.source.get(left.end_byte()..right.start_byte())?.trim();
        let form = match operator {
            _ if CHOICE_OPERATORS.contains(&operator) => Form::Either,
            _ if CONCAT_OPERATORS.contains(&operator) => Form::Join,
            // `"/users/%s" % id`
            "%" => return self.term(left).map(|format| Form::Join(vec![format])),
            _ => return None,
        };
        Some(form(vec![self.term_or_other(left), self.term_or_other(right)]))
    }

    /// Attaches the annotation to the next definition.
    fn annotate(&mut self, node: Node, name: &str, arguments: &str) {
        let Some(mut term) = self.term_at(node, name) else { return };
        if !matches!(self.code[term].form, Form::Call { .. }) {
            term = self.call(node, term, arguments);
        }
        let next = self.name_ends.partition_point(|end| *end <= node.end_byte());
        if let Some(definition) = self.code.definitions.get_mut(next) {
            definition.annotations.push(term);
        }
    }

    /// Parentheses, `await`, `&` and the like lower to their operand.
    fn only_child(&self, node: Node) -> Option<TermId> {
        let mut parts =
            node.parts().filter(|part| !matches!(self.grammar.shape(*part), Shape::Ignored));
        let only = parts.next().filter(|_| parts.next().is_none())?;
        self.term(only)
    }

    fn outermost_terms(&self, root: Node) -> Vec<TermId> {
        let mut terms = Vec::new();
        walk(root, |node, _| {
            terms.extend(self.term(node));
            self.term(node).is_none()
        });
        terms
    }

    fn each_part(&mut self, list: Node) -> Vec<TermId> {
        list.parts().map(|part| self.term_or_other(part)).collect()
    }

    pub(crate) fn term(&self, node: Node) -> Option<TermId> {
        self.terms.get(&node.id()).copied()
    }

    pub(crate) fn term_at(&self, node: Node, path: &str) -> Option<TermId> {
        self.term(node.at(path)?)
    }

    pub(crate) fn term_or_other(&mut self, node: Node) -> TermId {
        self.term(node).unwrap_or_else(|| self.add(Form::Other, node))
    }

    pub(crate) fn name(&mut self, name: Node) -> TermId {
        self.add(Form::Name(name.text(self.source).to_owned()), name)
    }

    pub(crate) fn module(&mut self, module: &str, node: Node) -> TermId {
        self.add(Form::Module(module.trim_matches(['"', '\'', '`', '<', '>']).to_owned()), node)
    }

    pub(crate) fn member(&mut self, object: TermId, name: Node) -> TermId {
        self.member_called(object, name.text(self.source), name)
    }

    pub(crate) fn member_called(&mut self, object: TermId, name: &str, at: Node) -> TermId {
        let start = self.code[object].bytes.start.min(at.start_byte());
        let line = line_number(at.start_position().row);
        let form = Form::Member { object, name: name.to_owned() };
        self.code.push(Term { form, line, bytes: start..at.end_byte() })
    }

    pub(crate) fn add(&mut self, form: Form, node: Node) -> TermId {
        let line = line_number(node.start_position().row);
        self.code.push(Term { form, line, bytes: node.byte_range() })
    }
}
