use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::TermId;
use crate::code::lower::Lowering;
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::packages::{Ecosystem, Toolchain, structured};
use crate::tree::Navigate;

pub(crate) static C_SHARP: Grammar = Grammar {
    this_words: &["this"],
    bare_parameters: "parameters",
    opaque: &[
        "attribute_list",
        "block",
        "expression_statement",
        "local_declaration_statement",
        "parameter_list",
        "using_directive",
    ],
    wrappers: &["field_declaration", "event_field_declaration", "variable_declaration"],
    bodies: Some(Bodies::Braced("(")),
    ..Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("class_declaration", Class, "name"),
    declares("record_declaration", Class, "name"),
    declares("struct_declaration", Struct, "name"),
    declares("interface_declaration", Interface, "name"),
    declares("enum_declaration", Enum, "name"),
    declares("enum_member_declaration", Constant, "name"),
    declares("delegate_declaration", Type, "name"),
    declares("method_declaration", Method, "name"),
    declares("constructor_declaration", Method, "name"),
    declares("local_function_statement", Function, "name"),
    declares("property_declaration", Field, "name"),
    declares("event_declaration", Field, "name"),
    custom("variable_declarator", field).entered(false),
];

const SHAPES: Shapes = &[
    ("identifier", Shape::Name),
    ("member_access_expression", Shape::Member("expression", "name")),
    ("member_binding_expression", Shape::Member("../condition", "name")),
    ("qualified_name", Shape::Member("qualifier", "name")),
    ("invocation_expression", Shape::Call("function", "arguments")),
    ("object_creation_expression", Shape::Call("type", "arguments|initializer")),
    ("generic_name", Shape::Index("^", "type_argument_list")),
    ("argument attribute_argument", Shape::Argument),
    (
        "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression",
        Shape::Text,
    ),
    ("binary_expression", Shape::Operator),
    ("conditional_expression", Shape::Either("consequence", "alternative")),
    ("cast_expression", Shape::Same("type")),
    ("array_type initializer_expression collection_expression", Shape::List),
    ("variable_declarator", Shape::Bind("name", "../type", "$")),
    (
        "parameter property_declaration catch_declaration declaration_pattern",
        Shape::Bind("name", "type", "value"),
    ),
    ("foreach_statement", Shape::Each("left", "right")),
    (
        "method_declaration constructor_declaration local_function_statement lambda_expression",
        Shape::Function("returns|type"),
    ),
    (
        "class_declaration interface_declaration struct_declaration record_declaration enum_declaration",
        Shape::Type("base_list"),
    ),
    ("block for_statement catch_clause", Shape::Block),
    ("return_statement", Shape::Return),
    ("attribute", Shape::Annotation("name", "attribute_argument_list")),
    ("namespace_declaration file_scoped_namespace_declaration", Shape::Custom(namespace)),
    ("using_directive", Shape::Import(using)),
    ("implicit_parameter", Shape::Name),
];

fn field<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let modifiers =
        context.source.get(context.ancestor(2)?.start_byte()..context.ancestor(1)?.start_byte())?;
    let is_constant = modifiers.split_whitespace().any(|modifier| modifier == "const");
    context.declares(if is_constant { Constant } else { Field }, "name")
}

fn namespace(code: &mut Lowering, node: Node) -> Option<TermId> {
    code.code.package.get_or_insert(node.at("name")?.text(code.source).to_owned());
    None
}

fn using(code: &mut Lowering, node: Node) -> Option<()> {
    let path = node.at("$")?.text(code.source);
    match node.child_by_field_name("name").filter(|_| node.has_token("=")) {
        Some(alias) => code.import_path(path, Some(alias.text(code.source)), node),
        None => code.import_all(path, node),
    }
    Some(())
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::NuGet),
    manifests: &[(
        "*.csproj *.fsproj *.vbproj directory.packages.props directory.build.props",
        structured::nuget,
    )],
    ..Toolchain::NONE
};
