use super::{Grammar, Rule, declares};
use crate::DeclarationKind::*;

pub(crate) static JAVA: Grammar = Grammar::new(|| tree_sitter_java::LANGUAGE.into(), RULES)
    .opaque(&["import_declaration", "modifiers", "block", "formal_parameters"])
    .wrappers(&["field_declaration", "constant_declaration"]);

const RULES: &[Rule] = &[
    declares("class_declaration", Class, "name"),
    declares("record_declaration", Class, "name"),
    declares("interface_declaration", Interface, "name"),
    declares("annotation_type_declaration", Interface, "name"),
    declares("annotation_type_element_declaration", Method, "name"),
    declares("enum_declaration", Enum, "name"),
    declares("enum_constant", Constant, "name"),
    declares("method_declaration", Method, "name"),
    declares("constructor_declaration", Method, "name"),
    declares("variable_declarator", Variable, "name"),
];
