use super::{Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;
use crate::tree::Navigate;

pub(crate) static RUST: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into(), RULES)
    .opaque(&["use_declaration", "attribute_item", "token_tree", "line_comment", "where_clause"]);

const RULES: &[Rule] = &[
    declares("function_item", Function, "name"),
    declares("function_signature_item", Function, "name"),
    declares("macro_definition", Macro, "name"),
    declares("struct_item", Struct, "name"),
    declares("union_item", Struct, "name"),
    declares("enum_item", Enum, "name"),
    declares("enum_variant", Constant, "name"),
    declares("field_declaration", Field, "name"),
    declares("trait_item", Interface, "name"),
    declares("type_item", Type, "name"),
    declares("associated_type", Type, "name"),
    declares("const_item", Constant, "name"),
    declares("static_item", Constant, "name"),
    custom("mod_item", inline_module),
    custom("impl_item", implementation),
];

/// `mod name;` only says that a file exists.
fn inline_module<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    place.node.child_by_field_name("body")?;
    place.declares(Module, "name")
}

fn implementation<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let mut target = place.node.at("type")?;
    while let Some(inner) = target.at("type|name") {
        target = inner;
    }
    Some(place.named(Type, target).extension())
}
