//! Each parsed language as data: which nodes declare something, and which need no visit.
//!
//! These tables stand where tree-sitter queries might. A query takes up to a third of a second to
//! compile and visits every node; a table costs nothing to load, and lets the walk skip bodies.

mod c;
mod c_sharp;
mod elixir;
mod go;
mod java;
mod javascript;
mod kotlin;
mod php;
mod python;
mod ruby;
mod rust;
mod shell;
mod sql;
mod swift;
mod terraform;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use tree_sitter::Node;

pub(crate) use self::c::{C, CPP};
pub(crate) use self::c_sharp::C_SHARP;
pub(crate) use self::elixir::ELIXIR;
pub(crate) use self::go::GO;
pub(crate) use self::java::JAVA;
pub(crate) use self::javascript::{JAVASCRIPT, TSX, TYPESCRIPT};
pub(crate) use self::kotlin::KOTLIN;
pub(crate) use self::php::PHP;
pub(crate) use self::python::PYTHON;
pub(crate) use self::ruby::RUBY;
pub(crate) use self::rust::RUST;
pub(crate) use self::shell::SHELL;
pub(crate) use self::sql::SQL;
pub(crate) use self::swift::SWIFT;
pub(crate) use self::terraform::TERRAFORM;
use crate::lines::Lines;
use crate::outline::comments::Comments;
use crate::tree::Navigate;
use crate::{Declaration, DeclarationKind};

pub(crate) struct Grammar {
    pub(crate) language: fn() -> tree_sitter::Language,
    rules: &'static [Rule],
    /// Nodes with no declaration inside them that is worth the visit.
    opaque: &'static [&'static str],
    /// Nameless functions: the variables inside them are local.
    closures: &'static [&'static str],
    /// Nodes that belong to the declaration which they hold, such as `export …`.
    pub(crate) wrappers: &'static [&'static str],
    pub(crate) comments: Comments,
    /// Reads documentation that stands inside a declaration.
    pub(crate) docstring: Option<ReadDocstring>,
    /// Rewrites, in place, what the grammar would misread.
    pub(crate) repair: Option<Repair>,
    roles: OnceLock<Vec<Role>>,
}

type Repair = fn(&Lines, &mut Cow<[u8]>);
type ReadDocstring = for<'s> fn(Node, &'s str) -> Option<&'s str>;

impl Grammar {
    const fn new(language: fn() -> tree_sitter::Language, rules: &'static [Rule]) -> Self {
        Self {
            language,
            rules,
            opaque: &[],
            closures: &[],
            wrappers: &[],
            comments: Comments::SLASHES,
            docstring: None,
            repair: None,
            roles: OnceLock::new(),
        }
    }

    const fn opaque(mut self, kinds: &'static [&'static str]) -> Self {
        self.opaque = kinds;
        self
    }

    const fn closures(mut self, kinds: &'static [&'static str]) -> Self {
        self.closures = kinds;
        self
    }

    const fn wrappers(mut self, kinds: &'static [&'static str]) -> Self {
        self.wrappers = kinds;
        self
    }

    const fn comments(mut self, comments: Comments) -> Self {
        self.comments = comments;
        self
    }

    const fn docstring(mut self, read: ReadDocstring) -> Self {
        self.docstring = Some(read);
        self
    }

    const fn repair(mut self, repair: Repair) -> Self {
        self.repair = Some(repair);
        self
    }

    /// The role of each kind of node, by its id.
    pub(crate) fn roles(&self) -> &[Role] {
        self.roles.get_or_init(|| {
            let language = (self.language)();
            let role = |id| match language.node_kind_for_id(id) {
                Some(kind) if language.node_kind_is_named(id) => self.role_of(kind),
                _ => Role::Opaque,
            };
            (0..=u16::MAX).take(language.node_kind_count()).map(role).collect()
        })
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

pub(crate) enum Role {
    Declares(&'static Rule),
    Closure,
    Opaque,
    Other,
}

/// How one kind of node declares a name.
pub(crate) struct Rule {
    node: &'static str,
    reading: Reading,
    /// Whether more declarations may be inside.
    pub(crate) is_entered: bool,
}

enum Reading {
    Named(DeclarationKind, &'static str),
    Custom(ReadDeclared),
}

type ReadDeclared = for<'a> fn(&Place<'a, '_>) -> Option<Declared<'a>>;

/// `node` declares a `kind`, whose name is at `path` (see [`Navigate::at`]).
const fn declares(node: &'static str, kind: DeclarationKind, path: &'static str) -> Rule {
    Rule {
        node,
        reading: Reading::Named(kind, path),
        is_entered: !kind.is_callable() && !kind.is_value(),
    }
}

/// `node` may declare something, which takes code to tell.
const fn custom(node: &'static str, read: ReadDeclared) -> Rule {
    Rule { node, reading: Reading::Custom(read), is_entered: true }
}

impl Rule {
    const fn entered(mut self, is_entered: bool) -> Self {
        self.is_entered = is_entered;
        self
    }

    pub(crate) fn read<'a>(&self, place: &Place<'a, '_>) -> Option<Declared<'a>> {
        match self.reading {
            Reading::Named(kind, path) => place.declares(kind, path),
            Reading::Custom(read) => read(place),
        }
    }
}

/// A node that a rule is asked about, with its surroundings.
pub(crate) struct Place<'a, 't> {
    pub(crate) node: Node<'t>,
    pub(crate) ancestors: &'a [Node<'t>],
    pub(crate) source: &'a str,
    pub(crate) enclosing: Option<&'a Declaration>,
    /// Inside a function.
    pub(crate) is_local: bool,
}

impl<'a, 't> Place<'a, 't> {
    fn text(&self, path: &str) -> Option<&'a str> {
        Some(self.node.at(path)?.text(self.source))
    }

    /// The parent at 1, its parent at 2.
    fn ancestor(&self, generation: usize) -> Option<Node<'t>> {
        self.ancestors.iter().rev().nth(generation - 1).copied()
    }

    fn declares(&self, kind: DeclarationKind, path: &str) -> Option<Declared<'a>> {
        Some(self.named(kind, self.node.at(path)?))
    }

    fn named(&self, kind: DeclarationKind, name: Node) -> Declared<'a> {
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
    fn owned_by(self, owner: &'a str) -> Self {
        Self { owner: Some(owner), ..self }
    }

    fn extension(self) -> Self {
        Self { is_extension: true, ..self }
    }

    /// Makes `Shop.Cart` the name `Cart`, owned by `Shop`.
    fn split_at_last(self, separator: &str) -> Self {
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
