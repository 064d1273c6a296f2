use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::lower::Lowering;
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::packages::{Ecosystem, Toolchain, structured, textual};
use crate::tree::Navigate;

pub(crate) static JAVA: Grammar = Grammar {
    bare_parameters: "parameters",
    opaque: &["import_declaration", "modifiers", "block"],
    wrappers: &["field_declaration", "constant_declaration"],
    bodies: Some(Bodies::Braced("(")),
    ..Grammar::new(|| tree_sitter_java::LANGUAGE.into(), RULES, SHAPES)
};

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
    custom("formal_parameter", record_component).entered(false),
];

const SHAPES: Shapes = &[
    ("identifier type_identifier", Shape::Name),
    ("this", Shape::This),
    ("super", Shape::Super),
    ("field_access", Shape::Member("object", "field")),
    ("scoped_type_identifier scoped_identifier method_reference", Shape::Member("^", "$")),
    ("method_invocation", Shape::Send("object", "name", "arguments")),
    ("object_creation_expression", Shape::Call("type", "arguments")),
    ("array_access", Shape::Index("array", "index")),
    ("generic_type", Shape::Index("^", "type_arguments")),
    ("string_literal", Shape::Text),
    ("binary_expression", Shape::Operator),
    ("ternary_expression", Shape::Either("consequence", "alternative")),
    ("cast_expression", Shape::Same("type")),
    ("array_type array_initializer element_value_array_initializer", Shape::List),
    ("element_value_pair", Shape::Pair("key", "value")),
    ("variable_declarator", Shape::Bind("name", "../type", "value")),
    ("formal_parameter resource", Shape::Bind("name", "type", "value")),
    ("catch_formal_parameter", Shape::Bind("name", "catch_type", "")),
    ("enhanced_for_statement", Shape::Each("name", "value")),
    ("method_declaration constructor_declaration lambda_expression", Shape::Function("type")),
    (
        "class_declaration interface_declaration enum_declaration record_declaration",
        Shape::Type("superclass interfaces extends_interfaces"),
    ),
    ("block for_statement catch_clause", Shape::Block),
    ("return_statement", Shape::Return),
    ("annotation marker_annotation", Shape::Annotation("name", "arguments")),
    ("package_declaration", Shape::Import(package)),
    ("import_declaration", Shape::Import(import)),
];

fn record_component<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.ancestor(2).filter(|owner| owner.kind() == "record_declaration")?;
    context.declares(Field, "name")
}

pub(super) fn package(code: &mut Lowering, node: Node) -> Option<()> {
    code.code.package = Some(node.at("$")?.text(code.source).to_owned());
    Some(())
}

fn import(code: &mut Lowering, node: Node) -> Option<()> {
    let path = node.at("^")?.text(code.source);
    match node.at("asterisk") {
        Some(_) => code.import_all(path, node),
        None => code.import_path(path, None, node),
    }
    Some(())
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::Maven),
    manifests: &[
        ("pom.xml", structured::maven),
        ("build.gradle build.gradle.kts libs.versions.toml", textual::gradle),
    ],
    build_files: &[
        ("build.gradle", "Gradle"),
        ("build.gradle.kts", "Gradle"),
        ("pom.xml", "Maven"),
    ],
    caches: &[".gradle"],
    ..Toolchain::NONE
};
