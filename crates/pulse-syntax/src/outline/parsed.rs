//! Finds the declarations of a syntax tree in one walk, skipping nodes that cannot contain any.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::{Declaration, DeclarationKind, comments, truncated};
use crate::grammar::{Declared, Grammar, NodeContext, Role};
use crate::lines::{Lines, line_number};
use crate::tree::walk;

/// Deeper declarations are left out, which bounds the length of a qualified name.
const MAX_DEPTH: usize = 24;
const MAX_NAME_BYTES: usize = 200;

/// A declaration, and where it is in the tree.
pub(crate) struct DeclarationNode<'t> {
    pub(crate) declaration: Declaration,
    pub(crate) node: Node<'t>,
    /// The node with the decorators or `export` that wrap it.
    pub(crate) whole: Node<'t>,
    pub(crate) name_bytes: Range<usize>,
    /// The index of the enclosing declaration.
    pub(crate) parent: Option<usize>,
    pub(crate) depth: usize,
    /// Inside a function.
    pub(crate) is_local: bool,
    /// Adds members to a type that is declared elsewhere, as an `impl` block does.
    pub(crate) is_extension: bool,
}

pub(crate) fn sites<'t>(
    grammar: &Grammar,
    tree: &'t Tree,
    lines: &Lines,
) -> Vec<DeclarationNode<'t>> {
    let mut walker = Walker { grammar, lines, sites: Vec::new(), open: Vec::new() };
    walk(tree.root_node(), |node, ancestors| match grammar.role(node) {
        Role::Opaque => false,
        Role::Other => true,
        role => walker.visit(role, node, ancestors),
    });
    walker.sites
}

/// A declaration or closure that the walk is inside.
struct Scope {
    end_byte: usize,
    /// The index of the innermost enclosing declaration.
    site: Option<usize>,
    is_local: bool,
}

struct Walker<'a, 't> {
    grammar: &'a Grammar,
    lines: &'a Lines<'a>,
    sites: Vec<DeclarationNode<'t>>,
    open: Vec<Scope>,
}

impl<'t> Walker<'_, 't> {
    fn visit(&mut self, role: Role, node: Node<'t>, ancestors: &[Node<'t>]) -> bool {
        while self.open.pop_if(|scope| scope.end_byte <= node.start_byte()).is_some() {}
        let (site, is_local) = self.open.last().map_or((None, false), |s| (s.site, s.is_local));
        let Role::Declares(rule) = role else {
            self.open.push(Scope { end_byte: node.end_byte(), site, is_local: true });
            return true;
        };

        let enclosing = site.map(|site| &self.sites[site].declaration);
        let context =
            NodeContext { node, ancestors, source: self.lines.text(), enclosing, is_local };
        let is_kept = |declared: &Declared| {
            let is_local_value = is_local && declared.kind.is_value() && declared.owner.is_none();
            let is_garbled = declared.name.trim().is_empty()
                || declared.name.contains('\n')
                || declared.owner.is_some_and(|owner| owner.contains('\n'));
            !is_local_value && !is_garbled
        };
        if let Some(declared) = rule.read(&context).filter(is_kept) {
            let depth = site.map_or(0, |site| self.sites[site].depth + 1);
            if depth > MAX_DEPTH {
                return false;
            }
            let site = self.site(&declared, &context, site, depth);
            let is_local = declared.kind.is_callable() || (is_local && declared.kind.is_value());
            self.open.push(Scope {
                end_byte: node.end_byte(),
                site: Some(self.sites.len()),
                is_local,
            });
            self.sites.push(site);
        }
        rule.is_entered
    }

    fn site(
        &self,
        declared: &Declared,
        context: &NodeContext<'_, 't>,
        parent: Option<usize>,
        depth: usize,
    ) -> DeclarationNode<'t> {
        let is_wrapper = |node: &&Node| self.grammar.wrappers.contains(&node.kind());
        let whole =
            *context.ancestors.iter().rev().take_while(is_wrapper).last().unwrap_or(&context.node);
        let name_row = self.lines.row_at(declared.name_bytes.start);
        // A rule that matches a bare name leaves the value to the wrapper.
        let extent = if context.node.child_count() == 0 { whole } else { context.node };
        let last_row = self.lines.row_at(extent.end_byte().saturating_sub(1)).max(name_row);
        let floor = self.sites.last().map_or(0, |previous| previous.declaration.line as usize);
        let first_row = self.first_row(whole, context.node, floor).min(name_row);
        let (first_row, comment) =
            comments::above(self.lines, first_row, floor, self.grammar.comments);
        let docstring = self.grammar.docstring.and_then(|read| read(context.node, context.source));

        let name = truncated(declared.name.trim(), MAX_NAME_BYTES);
        let declaration = Declaration {
            name: name.to_owned(),
            qualified_name: qualified_name(name, declared, context),
            kind: kind_in_context(declared, context),
            line: line_number(name_row),
            start_line: line_number(first_row),
            end_line: line_number(last_row),
            doc: docstring.map_or(comment, |text| comments::summary(text.lines())),
        };
        let (node, name_bytes, is_extension) =
            (extent, declared.name_bytes.clone(), declared.is_extension);
        DeclarationNode {
            declaration,
            node,
            whole,
            name_bytes,
            parent,
            depth,
            is_local: context.is_local,
            is_extension,
        }
    }

    /// A wrapper that several declarations share belongs to the first.
    fn first_row(&self, whole: Node, node: Node, floor: usize) -> usize {
        let row = whole.start_position().row;
        if row >= floor { row } else { node.start_position().row }
    }
}

fn qualified_name(name: &str, declared: &Declared, context: &NodeContext) -> String {
    let enclosing = context.enclosing.map(|enclosing| enclosing.qualified_name.as_str());
    let scope = match declared.owner {
        // `self.name = …` in a method belongs to the method's class.
        Some("") => enclosing.and_then(|method| Some(method.rsplit_once('.')?.0)),
        _ => enclosing,
    };
    let owner = declared.owner.filter(|owner| !owner.is_empty());
    let parts = [scope, owner.map(|owner| truncated(owner, MAX_NAME_BYTES)), Some(name)];
    parts.into_iter().flatten().collect::<Vec<_>>().join(".").replace("::", ".")
}

fn kind_in_context(declared: &Declared, context: &NodeContext) -> DeclarationKind {
    let is_member =
        !context.is_local && context.enclosing.is_some_and(|outer| outer.kind.is_type());
    let is_upper_case = || declared.name.len() > 1 && !declared.name.contains(char::is_lowercase);
    match declared.kind {
        DeclarationKind::Function if is_member => DeclarationKind::Method,
        DeclarationKind::Variable if is_upper_case() => DeclarationKind::Constant,
        DeclarationKind::Variable if is_member => DeclarationKind::Field,
        kind => kind,
    }
}
