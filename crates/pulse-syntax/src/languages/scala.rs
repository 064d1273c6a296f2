use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::TermId;
use crate::code::lower::Lowering;
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::tree::Navigate;

pub(crate) static SCALA: Grammar = Grammar {
    this_words: &["this"],
    bare_parameters: "parameters",
    opaque: &["annotation", "arguments", "block", "import_declaration", "indented_block"],
    closures: &["lambda_expression"],
    bodies: Some(Bodies::Braced("def ")),
    ..Grammar::new(|| tree_sitter_scala::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("class_definition", Class, "name"),
    declares("object_definition", Class, "name"),
    declares("trait_definition", Interface, "name"),
    declares("enum_definition", Enum, "name"),
    declares("simple_enum_case", Constant, "name"),
    declares("full_enum_case", Constant, "name"),
    declares("type_definition", Type, "name"),
    declares("function_definition", Function, "name"),
    declares("function_declaration", Function, "name"),
    declares("given_definition", Constant, "name"),
    declares("class_parameter", Field, "name"),
    declares("val_declaration", Variable, "name"),
    declares("var_declaration", Variable, "name"),
    custom("val_definition", variable).entered(false),
    custom("var_definition", variable).entered(false),
];

const SHAPES: Shapes = &[
    ("identifier type_identifier", Shape::Name),
    ("field_expression", Shape::Member("value", "field")),
    ("stable_identifier stable_type_identifier", Shape::Member("^", "$")),
    ("call_expression", Shape::Call("function", "arguments")),
    ("instance_expression", Shape::Call("^", "arguments")),
    ("generic_type", Shape::Index("type", "type_arguments")),
    ("generic_function", Shape::Same("function")),
    ("string interpolated_string", Shape::Text),
    ("interpolated_string_expression", Shape::Same("interpolated_string")),
    ("infix_expression", Shape::Operator),
    ("val_definition var_definition", Shape::Bind("pattern", "type", "value")),
    ("val_declaration var_declaration binding", Shape::Bind("name", "type", "")),
    ("parameter class_parameter", Shape::Bind("name", "type", "default_value")),
    ("enumerator", Shape::Each("identifier", "$")),
    ("function_definition function_declaration lambda_expression", Shape::Function("return_type")),
    ("class_definition object_definition trait_definition enum_definition", Shape::Type("extend")),
    ("block indented_block for_expression case_clause", Shape::Block),
    ("return_expression", Shape::Return),
    ("annotation", Shape::Annotation("name", "arguments")),
    ("package_identifier", Shape::Import(package)),
    ("import_declaration", Shape::Import(import)),
    ("interpolation", Shape::Custom(interpolation)),
];

/// `val (a, b) = …` declares nothing that other files use.
fn variable<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let name = context.node.at("pattern").filter(|name| name.kind() == "identifier")?;
    Some(context.named(Variable, name))
}

fn interpolation(code: &mut Lowering, node: Node) -> Option<TermId> {
    code.term_at(node, "block/$|^")
}

/// Several `package` clauses in a row name one nested package.
fn package(code: &mut Lowering, node: Node) -> Option<()> {
    let outer = code.code.package.take().map(|outer| outer + ".").unwrap_or_default();
    code.code.package = Some(outer + node.text(code.source));
    Some(())
}

/// `import a.B`, `import a._` and `import a.{B, C => D}`.
fn import(code: &mut Lowering, node: Node) -> Option<()> {
    let source = code.source;
    let (steps, selectors): (Vec<_>, Vec<_>) =
        node.parts().partition(|it| it.kind() == "identifier");
    let path = steps.iter().map(|step| step.text(source)).collect::<Vec<_>>().join(".");
    let selectors = node.at("namespace_selectors").map_or(selectors, |list| list.parts().collect());
    if selectors.is_empty() {
        code.import_path(&path, None, node);
    }
    for selector in selectors {
        if selector.kind().ends_with("wildcard") {
            code.import_all(&path, selector);
        } else {
            let name = selector.at("name|.")?.text(source);
            let alias = selector.at("alias").map(|alias| alias.text(source));
            code.import_path(&format!("{path}.{name}"), alias, selector);
        }
    }
    Some(())
}
