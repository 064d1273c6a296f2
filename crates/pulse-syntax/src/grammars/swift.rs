use super::{Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;

pub(crate) static SWIFT: Grammar = Grammar::new(|| tree_sitter_swift::LANGUAGE.into(), RULES)
    .opaque(&["modifiers", "function_body", "statements", "lambda_literal", "computed_property"])
    .wrappers(&["enum_entry"]);

const RULES: &[Rule] = &[
    declares("function_declaration", Function, "name"),
    declares("protocol_function_declaration", Method, "name"),
    declares("init_declaration", Method, "name"),
    declares("macro_declaration", Macro, "simple_identifier"),
    declares("protocol_declaration", Interface, "name"),
    declares("typealias_declaration", Type, "name"),
    declares("associatedtype_declaration", Type, "name"),
    declares("property_declaration", Variable, "name/simple_identifier"),
    declares("protocol_property_declaration", Field, "name/simple_identifier"),
    custom("class_declaration", nominal_type),
    custom("simple_identifier", enum_case),
];

fn nominal_type<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    match place.text("declaration_kind")? {
        "struct" => place.declares(Struct, "name"),
        "enum" => place.declares(Enum, "name"),
        "extension" => Some(place.declares(Type, "name")?.extension()),
        _ => place.declares(Class, "name"),
    }
}

/// One `case` may declare several names.
fn enum_case<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    (place.ancestor(1)?.kind() == "enum_entry").then(|| place.named(Constant, place.node))
}
