//! How a kind of node declares a name.

use std::borrow::Cow;
use std::ops::Range;

use tree_sitter::Node;

use crate::tree::Navigate;
use crate::{Declaration, DeclarationKind};

/// How one kind of node declares a name.
pub(crate) struct Rule {
    pub(crate) node: &'static str,
    rule_kind: RuleKind,
    /// Whether to look for more declarations inside it.
    pub(crate) is_entered: bool,
}

enum RuleKind {
    Named(DeclarationKind, &'static str),
    Custom(ReadDeclared),
}

type ReadDeclared = for<'a> fn(&NodeContext<'a, '_>) -> Option<Declared<'a>>;

/// `node` declares a `kind`, whose name is at `path` (see [`Navigate::at`]).
pub(crate) const fn declares(
    node: &'static str,
    kind: DeclarationKind,
    path: &'static str,
) -> Rule {
    let is_entered = !kind.is_callable() && !kind.is_value();
    Rule { node, rule_kind: RuleKind::Named(kind, path), is_entered }
}

/// `node` may declare something; `read` decides.
pub(crate) const fn custom(node: &'static str, read: ReadDeclared) -> Rule {
    Rule { node, rule_kind: RuleKind::Custom(read), is_entered: true }
}

impl Rule {
    pub(crate) const fn entered(mut self, is_entered: bool) -> Self {
        self.is_entered = is_entered;
        self
    }

    pub(crate) fn read<'a>(&self, context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
        match self.rule_kind {
            RuleKind::Named(kind, path) => context.declares(kind, path),
            RuleKind::Custom(read) => read(context),
        }
    }
}

/// A node that a rule is applied to, with its context.
pub(crate) struct NodeContext<'a, 't> {
    pub(crate) node: Node<'t>,
    pub(crate) ancestors: &'a [Node<'t>],
    pub(crate) source: &'a str,
    pub(crate) enclosing: Option<&'a Declaration>,
    /// Inside a function.
    pub(crate) is_local: bool,
}

impl<'a, 't> NodeContext<'a, 't> {
    pub(crate) fn text(&self, path: &str) -> Option<&'a str> {
        Some(self.node.at(path)?.text(self.source))
    }

    /// Generation 1 is the parent, and 2 the grandparent.
    pub(crate) fn ancestor(&self, generation: usize) -> Option<Node<'t>> {
        self.ancestors.iter().rev().nth(generation - 1).copied()
    }

    pub(crate) fn declares(&self, kind: DeclarationKind, path: &str) -> Option<Declared<'a>> {
        Some(self.named(kind, self.node.at(path)?))
    }

    pub(crate) fn named(&self, kind: DeclarationKind, name: Node) -> Declared<'a> {
        Declared {
            kind,
            name: name.text(self.source).trim_matches(['"', '\'', '`', ':', '$']).into(),
            name_bytes: name.byte_range(),
            owner: None,
            is_extension: false,
        }
    }
}

pub(crate) struct Declared<'a> {
    pub(crate) kind: DeclarationKind,
    pub(crate) name: Cow<'a, str>,
    pub(crate) name_bytes: Range<usize>,
    /// The type of a member that is declared outside it. Empty for the enclosing method's type.
    pub(crate) owner: Option<&'a str>,
    pub(crate) is_extension: bool,
}

impl<'a> Declared<'a> {
    pub(crate) fn owned_by(self, owner: &'a str) -> Self {
        Self { owner: Some(owner), ..self }
    }

    pub(crate) fn extension(self) -> Self {
        Self { is_extension: true, ..self }
    }

    /// Makes `Shop.Cart` the name `Cart`, owned by `Shop`.
    pub(crate) fn split_at_last(self, separator: &str) -> Self {
        match self.name {
            Cow::Borrowed(path) if let Some((owner, name)) = path.rsplit_once(separator) => {
                let start = self.name_bytes.end.saturating_sub(name.len());
                let name_bytes = start.max(self.name_bytes.start)..self.name_bytes.end;
                Self { name: name.into(), name_bytes, ..self }.owned_by(owner)
            }
            _ => self,
        }
    }
}
