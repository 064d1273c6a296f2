use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::lower::Lowering;
use crate::code::{Form, TermId, TypeAndValue};
use crate::grammar::{
    Bodies, Comments, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::packages::{Ecosystem, Toolchain, structured, textual};
use crate::tree::Navigate;

pub(crate) static PYTHON: Grammar = Grammar {
    this_words: &["self", "cls", "Self"],
    bare_parameters: "parameters",
    has_class_scope: true,
    opaque: &[
        "argument_list",
        "assert_statement",
        "boolean_operator",
        "call",
        "comparison_operator",
        "decorator",
        "import_from_statement",
        "import_statement",
        "parameters",
        "raise_statement",
        "return_statement",
        "string",
        "with_clause",
    ],
    wrappers: &["decorated_definition"],
    comments: Comments::HASH,
    docstring: Some(docstring),
    bodies: Some(Bodies::Indented),
    ..Grammar::new(|| tree_sitter_python::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("function_definition", Function, "name").entered(true),
    declares("class_definition", Class, "name"),
    // The grammar also takes `type(mock).size = 1` for an alias.
    declares("type_alias_statement", Type, "left/generic_type/identifier|left/identifier"),
    custom("assignment", assignment).entered(false),
];

const SHAPES: Shapes = &[
    ("identifier", Shape::Name),
    ("attribute", Shape::Member("object", "attribute")),
    ("call", Shape::Call("function", "arguments")),
    ("subscript", Shape::Index("value", "subscript")),
    ("generic_type", Shape::Index("^", "type_parameter")),
    ("member_type", Shape::Member("^", "$")),
    ("string", Shape::Text),
    ("binary_operator boolean_operator union_type", Shape::Operator),
    ("conditional_expression", Shape::Either("^", "$")),
    ("list tuple set dictionary", Shape::List),
    ("pair", Shape::Custom(entry)),
    ("keyword_argument", Shape::Pair("name", "value")),
    ("type", Shape::QuotedTypes),
    ("assignment", Shape::Bind("left", "type", "right")),
    ("named_expression", Shape::Bind("name", "", "value")),
    ("typed_parameter", Shape::Bind("^", "type", "")),
    ("default_parameter typed_default_parameter", Shape::Bind("name", "type", "value")),
    ("as_pattern_target", Shape::Bind("^", "", "")),
    ("as_pattern", Shape::Custom(entered_context)),
    ("for_statement for_in_clause", Shape::Each("left", "right")),
    ("function_definition lambda", Shape::Function("return_type")),
    ("class_definition", Shape::Type("superclasses")),
    (
        "list_comprehension set_comprehension dictionary_comprehension generator_expression",
        Shape::Block,
    ),
    ("return_statement", Shape::Return),
    ("decorator", Shape::Annotation("^", "")),
    ("import_statement", Shape::Import(import)),
    ("import_from_statement", Shape::Import(import_from)),
];

fn assignment<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    if context.is_local {
        let is_in_constructor = context.enclosing.is_some_and(|method| method.name == "__init__");
        let is_field = is_in_constructor && context.text("left/object")? == "self";
        return Some(context.declares(Field, "left/attribute").filter(|_| is_field)?.owned_by(""));
    }
    let name = context.node.at("left").filter(|left| left.kind() == "identifier")?;
    let is_lambda = context.node.at("right").is_some_and(|value| value.kind() == "lambda");
    Some(context.named(if is_lambda { Function } else { Variable }, name))
}

fn docstring<'s>(definition: Node, source: &'s str) -> Option<&'s str> {
    let first = definition.child_by_field_name("body")?.named_child(0)?;
    let string = first.named_child(0).filter(|string| string.kind() == "string")?;
    let content = string.at("string_content").filter(|_| first.kind() == "expression_statement")?;
    Some(content.text(source))
}

/// Unlike a keyword argument's name, a dictionary's key is an expression and may hold references.
fn entry(code: &mut Lowering, node: Node) -> Option<TermId> {
    let key = node.at("key")?.text(code.source).trim_matches(['"', '\'']).to_owned();
    let value = code.term_or_other(node.at("value")?);
    Some(code.add(Form::Pair { key, value }, node))
}

/// `with open_cart() as cart` gives the value itself, or what its generator yields.
fn entered_context(code: &mut Lowering, node: Node) -> Option<TermId> {
    let context = code.term_at(node, "^")?;
    let yielded = code.add(Form::Item(context), node);
    let value = code.add(Form::Either(vec![context, yielded]), node);
    code.bind(node, "alias", TypeAndValue::untyped(value), node.end_byte());
    None
}

fn import(code: &mut Lowering, node: Node) -> Option<()> {
    for imported in node.parts() {
        let path = imported.at("name").unwrap_or(imported).text(code.source);
        let package = path.split('.').next()?;
        let module = code.module(path, imported);
        match imported.at("alias") {
            Some(alias) => code.alias(alias.text(code.source), module),
            None if package == path => code.alias(package, module),
            None => {
                let module = code.module(package, imported);
                code.alias(package, module);
            }
        }
    }
    Some(())
}

fn import_from(code: &mut Lowering, node: Node) -> Option<()> {
    let module = code.module(node.at("module_name")?.text(code.source), node);
    for imported in node.parts().skip(1) {
        if imported.kind() == "wildcard_import" {
            code.code.wildcards.push(module);
            continue;
        }
        let name = imported.at("name").unwrap_or(imported);
        let term = code.member(module, name);
        code.alias(imported.at("alias").unwrap_or(name).text(code.source), term);
    }
    Some(())
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::Python),
    manifests: &[
        ("pyproject.toml pipfile", structured::python),
        (
            "*requirements*.txt *requirements*.in requirements/*.txt requirements/*.in",
            textual::requirements,
        ),
        ("setup.py", textual::setup_py),
    ],
    build_files: &[("pyproject.toml", "pyproject"), ("setup.py", "setuptools")],
    tool_files: &[("manage.py", "Django"), ("requirements.txt", "pip")],
    installed: &["site-packages", ".venv"],
    caches: &["__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".tox"],
    library_paths: &["/site-packages/", "/dist-packages/"],
    ..Toolchain::NONE
};
