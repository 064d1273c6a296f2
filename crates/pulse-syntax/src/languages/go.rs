use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::TermId;
use crate::code::lower::Lowering;
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::packages::{Ecosystem, Toolchain, textual};
use crate::tree::Navigate;

pub(crate) static GO: Grammar = Grammar {
    opaque: &["import_declaration", "expression_list", "block"],
    wrappers: &["const_spec", "var_spec"],
    bodies: Some(Bodies::Braced("func ")),
    ..Grammar::new(|| tree_sitter_go::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("function_declaration", Function, "name"),
    declares("method_elem", Method, "name"),
    declares("field_declaration", Field, "name"),
    declares("type_alias", Type, "name"),
    custom("method_declaration", method).entered(false),
    custom("type_spec", named_type),
    custom("identifier", value),
];

const SHAPES: Shapes = &[
    ("identifier type_identifier package_identifier", Shape::Name),
    ("selector_expression", Shape::Member("operand", "field")),
    ("qualified_type", Shape::Member("package", "name")),
    ("call_expression", Shape::Call("function", "arguments")),
    ("composite_literal", Shape::Call("type", "body")),
    ("index_expression", Shape::Index("operand", "index")),
    ("generic_type", Shape::Index("type", "type_arguments")),
    ("interpreted_string_literal raw_string_literal", Shape::Text),
    ("binary_expression", Shape::Operator),
    ("type_assertion_expression", Shape::Same("type")),
    ("slice_type literal_value", Shape::List),
    ("keyed_element", Shape::Pair("^", "$")),
    ("short_var_declaration", Shape::Bind("left", "", "right/^")),
    ("var_spec const_spec", Shape::Bind("name", "type", "value/^")),
    ("parameter_declaration variadic_parameter_declaration", Shape::Bind("name", "type", "")),
    ("field_declaration", Shape::Bind("name", "type", "")),
    ("range_clause", Shape::Each("left/$", "right")),
    (
        "function_declaration method_declaration method_elem func_literal",
        Shape::Function("result/parameter_declaration/type|result"),
    ),
    ("type_spec", Shape::Custom(embedded_types)),
    ("block if_statement for_statement expression_switch_statement", Shape::Block),
    ("return_statement", Shape::Return),
    ("package_clause", Shape::Ignored),
    ("import_spec", Shape::Import(import)),
];

fn method<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let receiver = context.text("receiver/parameter_declaration/type")?;
    let owner = receiver.trim_start_matches('*').split('[').next()?;
    Some(context.declares(Method, "name")?.owned_by(owner))
}

fn named_type<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let kind = match context.node.at("type")?.kind() {
        "struct_type" => Struct,
        "interface_type" => Interface,
        _ => Type,
    };
    context.declares(kind, "name")
}

/// One `const` or `var` may declare several names.
fn value<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let kind = match context.ancestor(1)?.kind() {
        "const_spec" => Constant,
        "var_spec" => Variable,
        _ => return None,
    };
    Some(context.named(kind, context.node)).filter(|declared| declared.name != "_")
}

/// A struct has the methods of the types that it embeds.
fn embedded_types(code: &mut Lowering, node: Node) -> Option<TermId> {
    let fields = node.at("type/field_declaration_list|type")?.parts();
    let embedded = fields.filter(|field| field.child_by_field_name("name").is_none());
    let bases = embedded.filter_map(|field| code.term_at(field, "type|^")).collect();
    code.extend(node, bases);
    None
}

fn import(code: &mut Lowering, node: Node) -> Option<()> {
    let path = node.at("path")?.text(code.source).trim_matches('"');
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|n| n.parse::<u32>().is_ok());
    let package = path.rsplit('/').find(|part| !is_version(part))?;
    match node.at("name").map_or(package, |name| name.text(code.source)) {
        "." => code.import_all(path, node),
        name => {
            let module = code.module(path, node);
            code.alias(name, module);
        }
    }
    Some(())
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::Go),
    manifests: &[("go.mod", textual::go)],
    build_files: &[("go.mod", "Go modules")],
    vendored: &["vendor"],
    library_paths: &["/go/pkg/mod/"],
    ..Toolchain::NONE
};
