//! Describes a parsed language as data: which nodes declare something, which can be skipped, and
//! how the others are lowered.
//!
//! Tables are used instead of tree-sitter queries. A query takes up to a third of a second to
//! compile and visits every node; a table costs nothing to load, and lets the walk skip bodies.

mod rule;
mod shape;

use std::borrow::Cow;
use std::mem::ManuallyDrop;
use std::sync::OnceLock;

use tree_sitter::Node;

pub(crate) use self::rule::{Declared, NodeContext, Rule, custom, declares};
pub(crate) use self::shape::{Shape, Shapes};
use crate::lines::Lines;
pub(crate) use crate::outline::Bodies;
pub(crate) use crate::outline::comments::Comments;

pub(crate) struct Grammar {
    pub(crate) language: fn() -> tree_sitter::Language,
    pub(crate) rules: &'static [Rule],
    /// Nodes that are not searched for declarations.
    pub(crate) opaque: &'static [&'static str],
    /// Anonymous functions, whose variables are local.
    pub(crate) closures: &'static [&'static str],
    /// Nodes that belong to the declaration which they hold, such as `export …`.
    pub(crate) wrappers: &'static [&'static str],
    /// Lets an outline pass over the bodies of functions without parsing them.
    pub(crate) bodies: Option<Bodies>,
    pub(crate) comments: Comments,
    /// Reads documentation that is inside a declaration, as Python's is.
    pub(crate) docstring: Option<ReadDocstring>,
    /// Rewrites, in place, what the grammar would misread.
    pub(crate) repair: Option<Repair>,
    pub(crate) shapes: Shapes,
    /// Names that mean the enclosing type or its instance.
    pub(crate) this_words: &'static [&'static str],
    /// The path from a function to those of its parameters that are bare names.
    pub(crate) bare_parameters: &'static str,
    /// Whether members are in scope in the class's body but not in its methods, as in Python.
    pub(crate) has_class_scope: bool,
    /// Whether a capitalised name in a pattern is a constant.
    pub(crate) matches_constants: bool,
    /// Built on first use. A static can take its other fields from [`Grammar::new`] only if nothing
    /// needs dropping.
    pub(crate) by_kind_id: ManuallyDrop<OnceLock<Vec<(Role, Shape)>>>,
}

type Repair = fn(&Lines, &mut Cow<[u8]>);
type ReadDocstring = for<'s> fn(Node, &'s str) -> Option<&'s str>;

impl Grammar {
    pub(crate) const fn new(
        language: fn() -> tree_sitter::Language,
        rules: &'static [Rule],
        shapes: Shapes,
    ) -> Self {
        Self {
            language,
            rules,
            opaque: &[],
            closures: &[],
            wrappers: &[],
            bodies: None,
            comments: Comments::SLASHES,
            docstring: None,
            repair: None,
            shapes,
            this_words: &[],
            bare_parameters: "",
            has_class_scope: false,
            matches_constants: false,
            by_kind_id: ManuallyDrop::new(OnceLock::new()),
        }
    }

    pub(crate) fn role(&self, node: Node) -> Role {
        self.meaning(node).0
    }

    pub(crate) fn shape(&self, node: Node) -> Shape {
        self.meaning(node).1
    }

    fn meaning(&self, node: Node) -> (Role, Shape) {
        let of = |kind: Option<&str>| {
            kind.map_or((Role::Opaque, Shape::Plain), |it| (self.role_of(it), self.shape_of(it)))
        };
        let table = self.by_kind_id.get_or_init(|| self.by_id(of));
        table.get(usize::from(node.kind_id())).copied().unwrap_or((Role::Other, Shape::Plain))
    }

    fn shape_of(&self, kind: &str) -> Shape {
        let row = self.shapes.iter().find(|(kinds, _)| kinds.split(' ').any(|it| it == kind));
        row.map_or(Shape::Plain, |(_, shape)| *shape)
    }

    /// A table with an entry for each kind of node. Keywords and punctuation have no name.
    fn by_id<T>(&self, entry: impl Fn(Option<&str>) -> T) -> Vec<T> {
        let language = (self.language)();
        let name = |id| language.node_kind_for_id(id).filter(|_| language.node_kind_is_named(id));
        (0..=u16::MAX).take(language.node_kind_count()).map(|id| entry(name(id))).collect()
    }

    fn role_of(&self, kind: &str) -> Role {
        match self.rules.iter().find(|rule| rule.node == kind) {
            Some(rule) => Role::Declares(rule),
            None if self.opaque.contains(&kind) => Role::Opaque,
            None if self.closures.contains(&kind) => Role::Closure,
            None => Role::Other,
        }
    }
}

/// What a kind of node means to the search for declarations.
#[derive(Clone, Copy)]
pub(crate) enum Role {
    Declares(&'static Rule),
    Closure,
    Opaque,
    Other,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::languages::LANGUAGES;

    /// A new version of a grammar may rename a node, which would silently disable its row.
    #[test]
    fn every_listed_kind_of_node_exists() {
        let grammars: Vec<_> = LANGUAGES.iter().filter_map(|row| row.reader.grammar()).collect();
        let mut unknown = Vec::new();
        for Grammar { rules, shapes, opaque, closures, wrappers, .. } in &grammars {
            // Dialects such as C and C++ share their tables, so a kind need exist in only one.
            let first_node = |rules: &[Rule]| rules.first().map(|rule| rule.node);
            let is_dialect = |other: &&&Grammar| {
                other.rules.len() == rules.len() && first_node(other.rules) == first_node(rules)
            };
            let known: Vec<_> = (grammars.iter().filter(is_dialect))
                .flat_map(|it| it.by_id(|kind| kind.map(str::to_owned)))
                .flatten()
                .collect();
            let listed = (rules.iter().map(|rule| rule.node))
                .chain(shapes.iter().flat_map(|(kinds, _)| kinds.split(' ')))
                .chain([*opaque, *closures, *wrappers].concat());
            unknown.extend(listed.filter(|kind| !known.iter().any(|it| it == kind)));
        }
        assert_eq!(unknown, [""; 0]);
    }
}
