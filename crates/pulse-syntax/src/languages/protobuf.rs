use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::lower::Lowering;
use crate::grammar::{Grammar, Rule, Shape, Shapes, declares};
use crate::tree::Navigate;

pub(crate) static PROTOBUF: Grammar = Grammar {
    opaque: &["option"],
    ..Grammar::new(|| tree_sitter_proto::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("message", Struct, "message_name"),
    declares("enum", Enum, "enum_name"),
    declares("service", Interface, "service_name"),
    declares("rpc", Method, "rpc_name"),
    declares("field", Field, "identifier"),
    declares("map_field", Field, "identifier"),
    declares("oneof_field", Field, "identifier"),
    declares("enum_field", Constant, "identifier"),
];

const SHAPES: Shapes = &[
    ("message enum service", Shape::Type("")),
    ("message_or_enum_type", Shape::Import(type_reference)),
    ("package", Shape::Import(super::java::package)),
];

/// `Item`, or `shop.v1.Item`.
fn type_reference(code: &mut Lowering, node: Node) -> Option<()> {
    let mut steps = node.parts();
    let first = code.name(steps.next()?);
    steps.fold(first, |object, step| code.member(object, step));
    Some(())
}
