use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::lower::Lowering;
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::tree::Navigate;

pub(crate) static KOTLIN: Grammar = Grammar {
    bare_parameters: "lambda_parameters/variable_declaration",
    opaque: &["import", "modifiers", "block", "lambda_literal", "secondary_constructor"],
    bodies: Some(Bodies::Braced("fun ")),
    ..Grammar::new(|| tree_sitter_kotlin_ng::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("function_declaration", Function, "name"),
    declares("object_declaration", Class, "name"),
    declares("enum_entry", Constant, "identifier"),
    declares("type_alias", Type, "type"),
    declares("property_declaration", Variable, "variable_declaration/identifier"),
    custom("class_declaration", class),
    custom("class_parameter", constructor_property).entered(false),
];

const SHAPES: Shapes = &[
    ("identifier", Shape::Name),
    ("this_expression", Shape::This),
    ("super_expression", Shape::Super),
    ("navigation_expression", Shape::Member("^", "$")),
    ("call_expression constructor_invocation", Shape::Call("^", "value_arguments")),
    ("user_type", Shape::Same("identifier")),
    ("value_argument", Shape::Argument),
    ("string_literal multiline_string_literal", Shape::Text),
    ("binary_expression", Shape::Operator),
    ("collection_literal", Shape::List),
    ("property_declaration", Shape::Bind("variable_declaration/^", "variable_declaration/$", "$")),
    ("parameter class_parameter", Shape::Bind("identifier", "user_type|nullable_type", "")),
    ("for_statement", Shape::Each("variable_declaration/^", "")),
    (
        "function_declaration lambda_literal secondary_constructor",
        Shape::Function("user_type|nullable_type"),
    ),
    ("class_declaration object_declaration", Shape::Type("delegation_specifiers")),
    ("block", Shape::Block),
    ("return_expression", Shape::Return),
    ("annotation", Shape::Annotation("$", "")),
    ("package_header", Shape::Import(super::java::package)),
    ("import", Shape::Import(import)),
];

fn class<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let kind = match context.node.at("enum_class_body") {
        Some(_) => Enum,
        None if context.node.has_token("interface") => Interface,
        None => Class,
    };
    context.declares(kind, "name")
}

fn constructor_property<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let is_property = context.node.has_token("val") || context.node.has_token("var");
    context.declares(Field, "identifier").filter(|_| is_property)
}

fn import(code: &mut Lowering, node: Node) -> Option<()> {
    let (path, last) = (node.at("^")?, node.at("$")?);
    let alias = (last != path).then(|| last.text(code.source));
    match node.has_token("*") {
        true => code.import_all(path.text(code.source), node),
        false => code.import_path(path.text(code.source), alias, node),
    }
    Some(())
}
