use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::TermId;
use crate::code::lower::Lowering;
use crate::grammar::{Comments, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom};
use crate::packages::Toolchain;
use crate::tree::Navigate;

pub(crate) static TERRAFORM: Grammar = Grammar {
    comments: Comments { lines: &["#", "//"], ..Comments::SLASHES },
    ..Grammar::new(|| tree_sitter_hcl::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[custom("block", block), custom("attribute", local).entered(false)];

const SHAPES: Shapes = &[
    ("identifier", Shape::Ignored),
    ("get_attr", Shape::Custom(attribute)),
    ("variable_expr", Shape::Custom(variable)),
];

/// A block is qualified as expressions refer to it: `var.region`, `aws_s3_bucket.logs`.
fn block<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let labels = context.node.parts().filter(|part| part.kind() == "string_lit");
    let name = labels.last().filter(|_| context.enclosing.is_none())?;
    let (kind, owner) = match context.text("identifier")? {
        "resource" | "data" => (Resource, context.text("string_lit/template_literal")?),
        "variable" => (Variable, "var"),
        "module" => (Module, "module"),
        other => (Resource, other),
    };
    Some(context.named(kind, name.at("template_literal")?).owned_by(owner))
}

fn local<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.ancestor(2)?.at("identifier").filter(|block| block.text(context.source) == "locals")?;
    Some(context.declares(Constant, "identifier")?.owned_by("local"))
}

fn variable(code: &mut Lowering, node: Node) -> Option<TermId> {
    Some(code.name(node))
}

/// The steps of `var.region` are siblings.
fn attribute(code: &mut Lowering, node: Node) -> Option<TermId> {
    let object = code.term(node.prev_named_sibling()?)?;
    Some(code.member(object, node.at("identifier")?))
}

pub(super) static TOOLCHAIN: Toolchain =
    Toolchain { installed: &[".terraform"], ..Toolchain::NONE };
