use tree_sitter::Node;

use super::{Comments, Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;
use crate::tree::Navigate;

pub(crate) static PYTHON: Grammar = Grammar::new(|| tree_sitter_python::LANGUAGE.into(), RULES)
    .opaque(&[
        "argument_list",
        "assert_statement",
        "boolean_operator",
        "call",
        "comparison_operator",
        "decorator",
        "import_from_statement",
        "import_statement",
        "parameters",
        "raise_statement",
        "return_statement",
        "string",
        "with_clause",
    ])
    .wrappers(&["decorated_definition"])
    .comments(Comments::HASH)
    .docstring(docstring);

const RULES: &[Rule] = &[
    declares("function_definition", Function, "name").entered(true),
    declares("class_definition", Class, "name"),
    declares("type_alias_statement", Type, "left/generic_type/identifier|left"),
    custom("assignment", assignment).entered(false),
];

fn assignment<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    if place.is_local {
        let is_in_constructor = place.enclosing.is_some_and(|method| method.name == "__init__");
        let is_field = is_in_constructor && place.text("left/object")? == "self";
        return Some(place.declares(Field, "left/attribute").filter(|_| is_field)?.owned_by(""));
    }
    let name = place.node.at("left").filter(|left| left.kind() == "identifier")?;
    let is_lambda = place.node.at("right").is_some_and(|value| value.kind() == "lambda");
    Some(place.named(if is_lambda { Function } else { Variable }, name))
}

fn docstring<'s>(definition: Node, source: &'s str) -> Option<&'s str> {
    let first = definition.child_by_field_name("body")?.named_child(0)?;
    let string = first.named_child(0).filter(|string| string.kind() == "string")?;
    let content = string.at("string_content").filter(|_| first.kind() == "expression_statement")?;
    Some(content.text(source))
}
