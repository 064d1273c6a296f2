use crate::DeclarationKind::*;
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::packages::Toolchain;

pub(crate) static SWIFT: Grammar = Grammar {
    opaque: &["modifiers", "function_body", "statements", "lambda_literal", "computed_property"],
    wrappers: &["enum_entry"],
    bodies: Some(Bodies::Braced("func ")),
    ..Grammar::new(|| tree_sitter_swift::LANGUAGE.into(), RULES, SHAPES)
};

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

const SHAPES: Shapes = &[
    ("simple_identifier type_identifier", Shape::Name),
    ("self_expression", Shape::This),
    ("super_expression", Shape::Super),
    ("navigation_expression", Shape::Member("target", "suffix/suffix")),
    ("call_expression constructor_expression", Shape::Call("^", "call_suffix/value_arguments")),
    ("user_type", Shape::Same("^")),
    ("value_argument", Shape::Argument),
    ("line_string_literal multi_line_string_literal", Shape::Text),
    ("additive_expression nil_coalescing_expression", Shape::Operator),
    ("array_literal array_type", Shape::List),
    ("property_declaration", Shape::Bind("name", "type_annotation", "value")),
    // The grammar calls a parameter's type its `name` too, so only the first is taken.
    ("parameter", Shape::Bind("name|simple_identifier", "user_type|optional_type|array_type", "")),
    ("lambda_parameter", Shape::Bind("name", "", "")),
    ("for_statement", Shape::Each("item", "collection")),
    (
        "function_declaration protocol_function_declaration init_declaration lambda_literal",
        Shape::Function("return_type|user_type"),
    ),
    ("class_declaration protocol_declaration", Shape::Type("inheritance_specifier")),
    ("statements", Shape::Block),
    ("import_declaration try_operator", Shape::Ignored),
];

fn nominal_type<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    match context.text("declaration_kind")? {
        "struct" => context.declares(Struct, "name"),
        "enum" => context.declares(Enum, "name"),
        "extension" => Some(context.declares(Type, "name")?.extension()),
        _ => context.declares(Class, "name"),
    }
}

/// One `case` may declare several names.
fn enum_case<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    (context.ancestor(1)?.kind() == "enum_entry").then(|| context.named(Constant, context.node))
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    tool_files: &[("Package.swift", "SwiftPM")],
    vendored: &["Pods"],
    ..Toolchain::NONE
};
