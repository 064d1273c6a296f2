use super::{Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;

pub(crate) static C_SHARP: Grammar = Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into(), RULES)
    .opaque(&[
        "attribute_list",
        "block",
        "expression_statement",
        "local_declaration_statement",
        "parameter_list",
        "using_directive",
    ])
    .wrappers(&["field_declaration", "event_field_declaration", "variable_declaration"]);

const RULES: &[Rule] = &[
    declares("class_declaration", Class, "name"),
    declares("record_declaration", Class, "name"),
    declares("struct_declaration", Struct, "name"),
    declares("interface_declaration", Interface, "name"),
    declares("enum_declaration", Enum, "name"),
    declares("enum_member_declaration", Constant, "name"),
    declares("delegate_declaration", Type, "name"),
    declares("method_declaration", Method, "name"),
    declares("constructor_declaration", Method, "name"),
    declares("local_function_statement", Function, "name"),
    declares("property_declaration", Field, "name"),
    declares("event_declaration", Field, "name"),
    custom("variable_declarator", field).entered(false),
];

fn field<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let modifiers =
        place.source.get(place.ancestor(2)?.start_byte()..place.ancestor(1)?.start_byte())?;
    let is_constant = modifiers.split_whitespace().any(|modifier| modifier == "const");
    place.declares(if is_constant { Constant } else { Field }, "name")
}
