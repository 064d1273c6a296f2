use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::lower::Lowering;
use crate::code::{Form, TermId};
use crate::grammar::{Comments, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom};
use crate::packages::{Ecosystem, Toolchain, textual};
use crate::tree::Navigate;

pub(crate) static ELIXIR: Grammar = Grammar {
    opaque: &["arguments", "binary_operator", "string", "sigil"],
    comments: Comments {
        lines: &["#", "@doc"],
        block: Some(("@doc", "\"\"\"")),
        attributes: &["@spec", "@impl"],
    },
    ..Grammar::new(|| tree_sitter_elixir::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] =
    &[custom("call", definition), custom("unary_operator", attribute).entered(false)];

const SHAPES: Shapes = &[
    ("identifier", Shape::Name),
    ("alias", Shape::Custom(module_path)),
    ("dot", Shape::Member("left", "right")),
    ("call", Shape::Custom(call)),
    ("string", Shape::Text),
    ("atom", Shape::Word),
    ("binary_operator", Shape::Operator),
    ("list keywords", Shape::List),
    ("pair", Shape::Pair("key", "value")),
    ("do_block anonymous_function", Shape::Block),
];

/// Attributes that describe a module rather than name a value.
const RESERVED_ATTRIBUTES: &[&str] = &[
    "behaviour",
    "callback",
    "compile",
    "deprecated",
    "derive",
    "dialyzer",
    "doc",
    "enforce_keys",
    "impl",
    "moduledoc",
    "moduletag",
    "spec",
    "tag",
    "typedoc",
];

/// In Elixir a definition is a call to a macro.
fn definition<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let head = "arguments/^/left/target|arguments/^/target|arguments/^/left|arguments/identifier";
    match context.text("target")? {
        "defmodule" => Some(context.declares(Module, "arguments/alias")?.split_at_last(".")),
        "defprotocol" => Some(context.declares(Interface, "arguments/alias")?.split_at_last(".")),
        "defimpl" => Some(context.declares(Type, "arguments/alias")?.extension()),
        "def" | "defp" | "defdelegate" | "defguard" | "defguardp" => {
            context.declares(Function, head)
        }
        "defmacro" | "defmacrop" => context.declares(Macro, head),
        _ => None,
    }
}

fn attribute<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let name = context.text("operand/target").filter(|_| context.node.has_token("@"))?;
    match name {
        "type" | "typep" | "opaque" => {
            context.declares(Type, "operand/arguments/^/left/target|operand/arguments/^/left")
        }
        _ if RESERVED_ATTRIBUTES.contains(&name) => None,
        _ => context.declares(Constant, "operand/target"),
    }
}

/// `Shop.Cart` is a single token.
fn module_path(code: &mut Lowering, node: Node) -> Option<TermId> {
    if code.is_declared_name(node) {
        return None;
    }
    let mut parts = node.text(code.source).split('.');
    let first = code.add(Form::Name(parts.next()?.to_owned()), node);
    Some(parts.fold(first, |object, part| code.member_called(object, part, node)))
}

fn call(code: &mut Lowering, node: Node) -> Option<TermId> {
    let source = code.source;
    let module = node.at("arguments/alias").map(|module| module.text(source));
    match (node.at("target")?.text(source), module) {
        ("alias", Some(module)) => {
            let alias = node.at("arguments/keywords/pair/value").map(|alias| alias.text(source));
            code.import_path(module, alias, node);
        }
        ("import", Some(module)) => code.import_all(module, node),
        _ => {}
    }
    let callee = code.term_at(node, "target")?;
    Some(code.call(node, callee, "arguments"))
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::Mix),
    manifests: &[("mix.exs", textual::mix)],
    build_files: &[("mix.exs", "Mix")],
    vendored: &["deps"],
    ..Toolchain::NONE
};
