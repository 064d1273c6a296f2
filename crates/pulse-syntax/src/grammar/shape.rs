//! The language-neutral meaning of each kind of syntax node.

use tree_sitter::Node;

use crate::code::TermId;
use crate::code::lower::Lowering;

/// A path from a node to one of its parts; see [`Navigate::at`](crate::tree::Navigate::at).
type Path = &'static str;

/// Node kinds, separated by spaces, and their shape.
pub(crate) type Shapes = &'static [(&'static str, Shape)];

#[derive(Clone, Copy)]
pub(crate) enum Shape {
    /// Lowers to its only child, if it has just one. This is the default for unlisted nodes.
    Plain,
    /// Irrelevant to name resolution.
    Ignored,
    /// Lowers to the part at the path.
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
    /// A function's scope, and the path to its return type.
    Function(Path),
    /// A type's scope, and the paths to its base types, separated by spaces.
    Type(Path),
    Block,
    Return,
    /// A name or a call, and a list of arguments.
    Annotation(Path, Path),
    /// Lowered by this function; its children are not visited.
    Import(fn(&mut Lowering, Node) -> Option<()>),
    /// Lowered by this function, after its children.
    Custom(fn(&mut Lowering, Node) -> Option<TermId>),
}
