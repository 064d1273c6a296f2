use super::{Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;
use crate::tree::Navigate;

pub(crate) static KOTLIN: Grammar = Grammar::new(|| tree_sitter_kotlin_ng::LANGUAGE.into(), RULES)
    .opaque(&["import", "modifiers", "block", "lambda_literal", "secondary_constructor"]);

const RULES: &[Rule] = &[
    declares("function_declaration", Function, "name"),
    declares("object_declaration", Class, "name"),
    declares("enum_entry", Constant, "identifier"),
    declares("type_alias", Type, "type"),
    declares("property_declaration", Variable, "variable_declaration/identifier"),
    custom("class_declaration", class),
    custom("class_parameter", constructor_property).entered(false),
];

fn class<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let kind = match place.node.at("enum_class_body") {
        Some(_) => Enum,
        None if place.node.has_token("interface") => Interface,
        None => Class,
    };
    place.declares(kind, "name")
}

fn constructor_property<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let is_property = place.node.has_token("val") || place.node.has_token("var");
    place.declares(Field, "identifier").filter(|_| is_property)
}
