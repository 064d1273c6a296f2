use super::{Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;
use crate::tree::Navigate;

pub(crate) static GO: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into(), RULES)
    .opaque(&["import_declaration", "expression_list", "block"])
    .wrappers(&["const_spec", "var_spec"]);

const RULES: &[Rule] = &[
    declares("function_declaration", Function, "name"),
    declares("method_elem", Method, "name"),
    declares("field_declaration", Field, "name"),
    declares("type_alias", Type, "name"),
    custom("method_declaration", method).entered(false),
    custom("type_spec", named_type),
    custom("identifier", value),
];

fn method<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let receiver = place.text("receiver/parameter_declaration/type")?;
    let owner = receiver.trim_start_matches('*').split('[').next()?;
    Some(place.declares(Method, "name")?.owned_by(owner))
}

fn named_type<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let kind = match place.node.at("type")?.kind() {
        "struct_type" => Struct,
        "interface_type" => Interface,
        _ => Type,
    };
    place.declares(kind, "name")
}

/// One `const` or `var` may declare several names.
fn value<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let kind = match place.ancestor(1)?.kind() {
        "const_spec" => Constant,
        "var_spec" => Variable,
        _ => return None,
    };
    Some(place.named(kind, place.node)).filter(|declared| declared.name != "_")
}
