//! What a kind of node means, in words that all languages share.

use tree_sitter::Node;

use crate::code::TermId;
use crate::code::lower::Lowering;

/// The way from a node to one of its parts; see [`Navigate::at`](crate::tree::Navigate::at).
type Path = &'static str;

/// Kinds of node, with spaces between them, and their shape.
pub(crate) type Shapes = &'static [(&'static str, Shape)];

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// Stands for its only child, if it has just one. Every node that is not listed is plain.
    Plain,
    /// Has no bearing on any name.
    Ignored,
    /// Stands for the part at the path.
    Same(Path),
    Name,
    This,
    Super,
    /// An object, and the name of its member.
    Member(Path, Path),
    /// A callee, and a list of arguments.
    Call(Path, Path),
    /// A receiver that may be absent, a method's name, and a list of arguments.
    Send(Path, Path, Path),
    /// A base, and its index or type arguments.
    Index(Path, Path),
    Text,
    /// A symbol or an atom, read as text.
    Word,
    Operator,
    Either(Path, Path),
    List,
    /// A key, and a value.
    Pair(Path, Path),
    /// A value, which is a pair when a name comes before it.
    Argument,
    /// A type, in which a name may be quoted.
    QuotedTypes,
    /// A pattern, its type, and its value.
    Bind(Path, Path, Path),
    /// A pattern, and the collection whose items it takes.
    Each(Path, Path),
    /// A scope, with the type that it returns.
    Function(Path),
    /// A scope, with paths to its bases that have spaces between them.
    Type(Path),
    Block,
    Return,
    /// A name or a call, and a list of arguments.
    Annotation(Path, Path),
    /// Read by code, in place of its children.
    Import(fn(&mut Lowering, Node) -> Option<()>),
    /// Read by code, after its children.
    Custom(fn(&mut Lowering, Node) -> Option<TermId>),
}
