use super::{Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;

pub(crate) static PHP: Grammar = Grammar::new(|| tree_sitter_php::LANGUAGE_PHP.into(), RULES)
    .opaque(&["namespace_use_declaration", "attribute_list", "return_statement", "arguments"])
    .wrappers(&["const_declaration", "property_declaration"]);

const RULES: &[Rule] = &[
    declares("function_definition", Function, "name"),
    declares("method_declaration", Method, "name"),
    declares("class_declaration", Class, "name"),
    declares("interface_declaration", Interface, "name"),
    declares("trait_declaration", Interface, "name"),
    declares("enum_declaration", Enum, "name"),
    declares("enum_case", Constant, "name"),
    declares("const_element", Constant, "^"),
    declares("property_element", Field, "name/^"),
    custom("function_call_expression", defined_constant),
];

fn defined_constant<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    place.text("function").filter(|callee| *callee == "define")?;
    place.declares(Constant, "arguments/argument/^/string_content")
}
