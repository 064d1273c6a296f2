use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::lower::Lowering;
use crate::code::{TermId, TypeAndValue};
use crate::grammar::{Comments, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom};
use crate::tree::Navigate;

pub(crate) static LUA: Grammar = Grammar {
    this_words: &["self"],
    bare_parameters: "parameters",
    opaque: &["function_call", "for_statement"],
    closures: &["function_definition"],
    wrappers: &["variable_declaration"],
    comments: Comments { lines: &["--"], block: Some(("--[[", "]]")), attributes: &[] },
    ..Grammar::new(|| tree_sitter_lua::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    custom("function_declaration", |context| declared(context, "name", true)),
    custom("assignment_statement", assigned),
    custom("field", function_field),
];

const SHAPES: Shapes = &[
    ("identifier", Shape::Name),
    ("dot_index_expression method_index_expression", Shape::Member("table", "field|method")),
    ("function_call", Shape::Custom(call)),
    ("bracket_index_expression", Shape::Index("table", "field")),
    ("string", Shape::Text),
    ("binary_expression", Shape::Operator),
    ("table_constructor", Shape::List),
    ("field", Shape::Argument),
    (
        "variable_declaration",
        Shape::Bind("^/variable_list|variable_list", "", "^/expression_list/^"),
    ),
    ("assignment_statement", Shape::Custom(assignment)),
    ("for_generic_clause", Shape::Each("variable_list", "expression_list")),
    ("function_declaration function_definition", Shape::Function("")),
    ("block for_statement", Shape::Block),
    ("return_statement", Shape::Return),
    ("chunk", Shape::Custom(returned_module)),
];

/// `add`, or the member of a table: `Cart.add`, `Cart:add`.
fn declared<'a>(
    context: &NodeContext<'a, '_>,
    path: &str,
    is_function: bool,
) -> Option<Declared<'a>> {
    let name = context.node.at(path)?;
    if name.kind() == "identifier" {
        return Some(context.named(if is_function { Function } else { Variable }, name));
    }
    let member = name.at("field|method").filter(|_| name.kind() != "bracket_index_expression")?;
    let table = name.at("table")?.text(context.source);
    Some(context.named(if is_function { Method } else { Field }, member).owned_by(table))
}

fn assigned<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let value = context.node.at("expression_list/^")?;
    let is_import = value.text(context.source).starts_with("require");
    declared(context, "variable_list/^", value.kind() == "function_definition")
        .filter(|_| !is_import && !context.is_local)
}

fn function_field<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context
        .node
        .at("value")
        .filter(|it| it.kind() == "function_definition" && !context.is_local)?;
    context.declares(Method, "name")
}

fn call(code: &mut Lowering, node: Node) -> Option<TermId> {
    match (node.at("name")?.text(code.source), node.at("arguments/string")) {
        ("require", Some(module)) => Some(code.module(module.text(code.source), node)),
        _ => {
            let callee = code.term_at(node, "name")?;
            Some(code.call(node, callee, "arguments"))
        }
    }
}

fn assignment(code: &mut Lowering, node: Node) -> Option<TermId> {
    let value = code.term_at(node, "expression_list/^")?;
    code.attach(node.at("variable_list/^")?, TypeAndValue::untyped(value));
    None
}

/// What a file returns is what `require` gives.
fn returned_module(code: &mut Lowering, node: Node) -> Option<TermId> {
    let value = code.term_at(node, "return_statement/expression_list/^")?;
    code.export_whole(value);
    None
}
