use super::{Comments, Declared, Grammar, Place, Rule, custom};
use crate::DeclarationKind::*;
use crate::tree::Navigate;

pub(crate) static ELIXIR: Grammar = Grammar::new(|| tree_sitter_elixir::LANGUAGE.into(), RULES)
    .opaque(&["arguments", "binary_operator", "string", "sigil"])
    .comments(Comments {
        lines: &["#", "@doc"],
        block: Some(("@doc", "\"\"\"")),
        attributes: &["@spec", "@impl"],
    });

const RULES: &[Rule] =
    &[custom("call", definition), custom("unary_operator", attribute).entered(false)];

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
fn definition<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let head = "arguments/^/left/target|arguments/^/target|arguments/^/left|arguments/identifier";
    match place.text("target")? {
        "defmodule" => Some(place.declares(Module, "arguments/alias")?.split_at_last(".")),
        "defprotocol" => Some(place.declares(Interface, "arguments/alias")?.split_at_last(".")),
        "defimpl" => Some(place.declares(Type, "arguments/alias")?.extension()),
        "def" | "defp" | "defdelegate" | "defguard" | "defguardp" => place.declares(Function, head),
        "defmacro" | "defmacrop" => place.declares(Macro, head),
        _ => None,
    }
}

fn attribute<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let name = place.text("operand/target").filter(|_| place.node.has_token("@"))?;
    match name {
        "type" | "typep" | "opaque" => {
            place.declares(Type, "operand/arguments/^/left/target|operand/arguments/^/left")
        }
        _ if RESERVED_ATTRIBUTES.contains(&name) => None,
        _ => place.declares(Constant, "operand/target"),
    }
}
