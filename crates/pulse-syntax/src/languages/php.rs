use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::TermId;
use crate::code::lower::Lowering;
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::packages::{Ecosystem, Toolchain, structured};
use crate::tree::Navigate;

pub(crate) static PHP: Grammar = Grammar {
    this_words: &["$this", "self", "static"],
    opaque: &["namespace_use_declaration", "attribute_list", "return_statement", "arguments"],
    wrappers: &["const_declaration", "property_declaration"],
    bodies: Some(Bodies::Braced("function ")),
    ..Grammar::new(|| tree_sitter_php::LANGUAGE_PHP.into(), RULES, SHAPES)
};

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

const SHAPES: Shapes = &[
    ("name variable_name relative_scope", Shape::Name),
    ("member_access_expression nullsafe_member_access_expression", Shape::Member("object", "name")),
    ("class_constant_access_expression", Shape::Member("^", "$")),
    ("function_call_expression", Shape::Call("function", "arguments")),
    ("object_creation_expression", Shape::Call("^", "arguments")),
    (
        "member_call_expression nullsafe_member_call_expression",
        Shape::Send("object", "name", "arguments"),
    ),
    ("scoped_call_expression", Shape::Send("scope", "name", "arguments")),
    ("qualified_name", Shape::Custom(qualified)),
    ("argument array_element_initializer", Shape::Argument),
    ("string encapsed_string", Shape::Text),
    ("binary_expression", Shape::Operator),
    ("conditional_expression", Shape::Either("body", "alternative")),
    ("array_creation_expression", Shape::List),
    ("assignment_expression", Shape::Bind("left", "", "right")),
    ("const_element", Shape::Bind("^", "", "$")),
    ("property_element", Shape::Bind("name", "../type", "default_value")),
    ("simple_parameter property_promotion_parameter", Shape::Bind("name", "type", "default_value")),
    (
        "function_definition method_declaration anonymous_function arrow_function",
        Shape::Function("return_type"),
    ),
    (
        "class_declaration interface_declaration trait_declaration enum_declaration",
        Shape::Type("base_clause class_interface_clause body/use_declaration"),
    ),
    ("return_statement", Shape::Return),
    ("attribute", Shape::Annotation("^", "parameters")),
    ("namespace_name", Shape::Import(namespace)),
    ("namespace_use_declaration", Shape::Import(import)),
];

fn defined_constant<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.text("function").filter(|callee| *callee == "define")?;
    context.declares(Constant, "arguments/argument/^/string_content")
}

fn dotted(node: Node, source: &str) -> String {
    node.text(source).trim_matches('\\').replace('\\', ".")
}

fn qualified(code: &mut Lowering, node: Node) -> Option<TermId> {
    let path = dotted(node, code.source);
    let (namespace, name) = path.rsplit_once('.').unwrap_or(("", &path));
    let module = code.module(namespace, node);
    Some(code.member_called(module, name, node))
}

fn namespace(code: &mut Lowering, node: Node) -> Option<()> {
    node.parent().filter(|parent| parent.kind() == "namespace_definition")?;
    code.code.package = Some(dotted(node, code.source));
    Some(())
}

fn import(code: &mut Lowering, node: Node) -> Option<()> {
    let source = code.source;
    let prefix =
        node.at("namespace_name").map(|prefix| dotted(prefix, source) + ".").unwrap_or_default();
    for clause in node.at("body").unwrap_or(node).parts() {
        let path = prefix.clone() + &dotted(clause.at("^")?, source);
        code.import_path(&path, clause.at("alias").map(|alias| alias.text(source)), clause);
    }
    Some(())
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::Composer),
    manifests: &[("composer.json", structured::composer)],
    build_files: &[("composer.json", "Composer")],
    vendored: &["vendor"],
    ..Toolchain::NONE
};
