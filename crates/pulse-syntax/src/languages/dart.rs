use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::lower::Lowering;
use crate::code::{Form, TermId};
use crate::grammar::{Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares};
use crate::tree::Navigate;

pub(crate) static DART: Grammar = Grammar {
    this_words: &["this"],
    opaque: &["annotation", "formal_parameter_list", "function_body", "import_or_export"],
    wrappers: &[
        "declaration",
        "initialized_identifier_list",
        "member_declaration",
        "static_final_declaration_list",
        "top_level_variable_declaration",
    ],
    ..Grammar::new(|| tree_sitter_dart::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("class_declaration", Class, "name"),
    declares("mixin_declaration", Interface, "name"),
    declares("enum_declaration", Enum, "name"),
    declares("enum_entry", Constant, "name"),
    declares("extension_type_declaration", Class, "name/^|name"),
    declares("type_alias", Type, "type_identifier"),
    declares("function_declaration", Function, "signature/name"),
    declares("getter_declaration", Function, "signature/name"),
    declares("setter_declaration", Function, "signature/name"),
    declares("initialized_identifier", Variable, "name"),
    declares("static_final_declaration", Constant, "name"),
    custom("extension_declaration", extension),
    custom("method_declaration", |context| method(context, "signature/^")).entered(false),
    custom("declaration", |context| method(context, "^")),
];

const SHAPES: Shapes = &[
    ("identifier type_identifier identifier_dollar_escaped", Shape::Name),
    ("type", Shape::Custom(type_reference)),
    ("member_expression null_aware_member_expression", Shape::Member("object", "property")),
    ("cascade_member_expression", Shape::Member("../../^", "property")),
    ("cascade_call_expression", Shape::Send("../../^", "property", "arguments")),
    ("cascade", Shape::Same("^")),
    ("call_expression", Shape::Call("function", "arguments")),
    ("new_expression const_object_expression", Shape::Call("type", "arguments")),
    ("instantiation_expression", Shape::Same("^")),
    ("index_expression", Shape::Index("object", "index")),
    ("string_literal_single_quotes string_literal_double_quotes", Shape::Text),
    ("additive_expression if_null_expression", Shape::Operator),
    ("conditional_expression", Shape::Either("consequence", "alternative")),
    ("list_literal set_or_map_literal", Shape::List),
    ("named_argument", Shape::Pair("label", "$")),
    (
        "initialized_variable_declaration formal_parameter",
        Shape::Bind("name|identifier", "type", "value"),
    ),
    ("initialized_identifier static_final_declaration", Shape::Bind("name", "../../type", "value")),
    (
        "function_declaration getter_declaration setter_declaration",
        Shape::Function("signature/return_type"),
    ),
    ("method_declaration", Shape::Function("signature/^/return_type")),
    (
        "declaration local_function_declaration function_expression",
        Shape::Function("^/return_type"),
    ),
    (
        "class_declaration mixin_declaration enum_declaration",
        Shape::Type("superclass interfaces type"),
    ),
    ("extension_declaration", Shape::Type("class")),
    ("block for_statement", Shape::Block),
    ("return_statement", Shape::Return),
    ("annotation", Shape::Annotation("name", "annotation_arguments")),
    ("import_specification library_export part_directive part_of_directive", Shape::Import(import)),
];

/// A method, accessor or constructor. `Cart.empty()` is called `empty`.
fn method<'a>(context: &NodeContext<'a, '_>, signature: &str) -> Option<Declared<'a>> {
    let signature = context.node.at(signature).filter(|it| it.kind().ends_with("_signature"))?;
    let name = signature.parts().filter(|part| part.kind() == "identifier").last()?;
    Some(context.named(Method, name))
}

/// An extension's base is the type that it is on. One with no name is a part of that type.
fn extension<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.declares(Type, "name").or_else(|| Some(context.declares(Type, "class/^")?.extension()))
}

/// `Cart`, `shop.Cart` or `List<Cart>`.
fn type_reference(code: &mut Lowering, node: Node) -> Option<TermId> {
    let mut base = code.term_at(node, "^")?;
    if let Some(name) = node.parts().nth(1).filter(|it| it.kind() == "type_identifier") {
        base = code.member(base, name);
    }
    let Some(arguments) = node.at("type_arguments") else { return Some(base) };
    let arguments = arguments.parts().filter_map(|argument| code.term(argument)).collect();
    Some(code.add(Form::Index { base, arguments }, node))
}

/// Without `as`, each of these brings in every name of the other file.
fn import(code: &mut Lowering, node: Node) -> Option<()> {
    let uri = node.at("uri/uri|uri")?.text(code.source);
    match node.at("alias") {
        Some(alias) => {
            let module = code.module(uri, node);
            code.alias(alias.text(code.source), module);
        }
        None => code.import_all(uri, node),
    }
    Some(())
}
