//! JavaScript, TypeScript and TSX share their rules; a rule for a node that one grammar lacks never
//! matches.

mod modules;

use std::borrow::Cow;

use tree_sitter::Node;

use crate::DeclarationKind::{self, *};
use crate::code::lower::Lowering;
use crate::code::{Form, TermId, TypeAndValue};
use crate::grammar::{Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares};
use crate::lines::Lines;
use crate::packages::{Ecosystem, Toolchain, structured};
use crate::tree::Navigate;

pub(crate) static JAVASCRIPT: Grammar = grammar(|| tree_sitter_javascript::LANGUAGE.into());
pub(crate) static TYPESCRIPT: Grammar = Grammar {
    repair: Some(separate_signatures),
    ..grammar(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into())
};
pub(crate) static TSX: Grammar = grammar(|| tree_sitter_typescript::LANGUAGE_TSX.into());

const fn grammar(language: fn() -> tree_sitter::Language) -> Grammar {
    Grammar {
        bare_parameters: "parameters|parameter",
        opaque: &[
            "array",
            "binary_expression",
            "decorator",
            "import_statement",
            "jsx_element",
            "jsx_self_closing_element",
            "object_pattern",
            "string",
            "template_string",
            "type_annotation",
            "type_arguments",
            "type_parameters",
        ],
        closures: &["arrow_function", "function_expression", "generator_function"],
        wrappers: &["export_statement", "lexical_declaration", "variable_declaration"],
        ..Grammar::new(language, RULES, SHAPES)
    }
}

const RULES: &[Rule] = &[
    declares("function_declaration", Function, "name").entered(true),
    declares("generator_function_declaration", Function, "name").entered(true),
    declares("function_signature", Function, "name"),
    declares("method_definition", Method, "name").entered(true),
    declares("method_signature", Method, "name"),
    declares("abstract_method_signature", Method, "name"),
    declares("class_declaration", Class, "name"),
    declares("abstract_class_declaration", Class, "name"),
    declares("interface_declaration", Interface, "name"),
    declares("type_alias_declaration", Type, "name"),
    declares("enum_declaration", Enum, "name"),
    declares("enum_assignment", Constant, "name"),
    declares("internal_module", Module, "name"),
    declares("property_signature", Field, "name"),
    custom("property_identifier", bare_enum_member),
    custom("variable_declarator", variable),
    custom("field_definition", field),
    custom("public_field_definition", field),
    custom("required_parameter", parameter_property).entered(false),
    custom("pair", function_property),
    custom("assignment_expression", assigned_member),
];

const SHAPES: Shapes = &[
    ("identifier type_identifier", Shape::Name),
    ("shorthand_property_identifier shorthand_property_identifier_pattern", Shape::Name),
    ("this this_type", Shape::This),
    ("super", Shape::Super),
    ("member_expression", Shape::Member("object", "property")),
    ("nested_type_identifier", Shape::Member("module", "name")),
    ("nested_identifier", Shape::Member("object", "property")),
    ("call_expression", Shape::Custom(call)),
    ("new_expression", Shape::Call("constructor", "arguments")),
    ("subscript_expression", Shape::Index("object", "index")),
    ("generic_type", Shape::Index("name", "type_arguments")),
    ("string template_string", Shape::Text),
    ("binary_expression", Shape::Operator),
    ("ternary_expression", Shape::Either("consequence", "alternative")),
    ("union_type intersection_type", Shape::Either("^", "$")),
    ("as_expression", Shape::Either("$", "^")),
    ("satisfies_expression", Shape::Same("^")),
    ("extends_clause", Shape::Same("value")),
    ("array object array_type object_type", Shape::List),
    ("pair", Shape::Pair("key", "value")),
    ("property_signature", Shape::Custom(property)),
    (
        "variable_declarator public_field_definition enum_assignment",
        Shape::Bind("name", "type", "value"),
    ),
    ("field_definition", Shape::Bind("property", "", "value")),
    ("required_parameter optional_parameter", Shape::Bind("pattern", "type", "value")),
    ("type_alias_declaration", Shape::Bind("name", "value", "")),
    ("type_parameter", Shape::Bind("name", "constraint", "")),
    ("for_in_statement", Shape::Each("left", "right")),
    (
        "arrow_function function_expression generator_function function_type",
        Shape::Function("return_type"),
    ),
    (
        "function_declaration generator_function_declaration function_signature",
        Shape::Function("return_type"),
    ),
    (
        "method_definition method_signature abstract_method_signature",
        Shape::Function("return_type"),
    ),
    ("class class_declaration abstract_class_declaration", Shape::Type("class_heritage")),
    ("interface_declaration enum_declaration", Shape::Type("extends_type_clause")),
    ("statement_block for_statement catch_clause", Shape::Block),
    ("return_statement", Shape::Return),
    ("decorator", Shape::Annotation("^", "")),
    ("assignment_expression", Shape::Custom(assignment)),
    ("import_statement", Shape::Import(modules::import)),
    ("export_statement", Shape::Custom(modules::export)),
    ("export_clause namespace_export", Shape::Ignored),
];

/// With no semicolon before it, the grammar reads the `<T>` of a call signature as arguments of
/// the type on the line above, and loses the rest of the file. One is written into the indentation.
fn separate_signatures(lines: &Lines, bytes: &mut Cow<[u8]>) {
    for at in memchr::memmem::find_iter(lines.text().as_bytes(), "  <") {
        let row = lines.row_at(at);
        let Some(rest) = lines.trimmed(row).strip_prefix('<') else { continue };
        if !(rest.is_empty() || rest.starts_with(char::is_uppercase)) {
            continue;
        }
        let is_code = |line: &&str| !line.is_empty() && !line.starts_with(['/', '*']);
        let above = (0..row).rev().map(|row| lines.row(row).trim()).find(is_code);
        let ends_type = |line: &str| {
            line.ends_with(|c: char| c.is_alphanumeric() || ">]".contains(c))
                && !line.ends_with("=>")
        };
        let indentation = lines.bytes(row..row).start;
        if above.is_some_and(ends_type) && bytes[indentation] == b' ' {
            bytes.to_mut()[indentation] = b';';
        }
    }
}

/// The kind of declaration that assigning `value` makes, unless it is a plain variable.
fn kind_of(value: Node, source: &str) -> Option<DeclarationKind> {
    const FUNCTION_WRAPPERS: &[&str] = &["memo", "forwardRef", "useCallback"];
    match value.kind() {
        "arrow_function" | "function_expression" | "generator_function" => Some(Function),
        "class" => Some(Class),
        "call_expression" => {
            let callee = value.at("function/property|function")?.text(source);
            FUNCTION_WRAPPERS.contains(&callee).then_some(Function)
        }
        _ => None,
    }
}

fn variable<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let name =
        context.node.child_by_field_name("name").filter(|name| name.kind() == "identifier")?;
    let value = context.node.child_by_field_name("value");
    if let Some(kind) = value.and_then(|value| kind_of(value, context.source)) {
        return Some(context.named(kind, name));
    }
    let is_import = value.is_some_and(|value| value.text(context.source).starts_with("require("));
    let is_in_block = || {
        let in_namespace = context.enclosing.is_some_and(|outer| outer.kind == Module);
        !in_namespace
            && !matches!(
                context.ancestor(2).map(|n| n.kind()),
                Some("program" | "export_statement" | "ambient_declaration")
            )
    };
    if context.is_local || is_import || is_in_block() {
        return None;
    }
    let is_constant = context.ancestor(1)?.has_token("const");
    Some(context.named(if is_constant { Constant } else { Variable }, name))
}

fn field<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let kind = context.node.at("value").and_then(|value| kind_of(value, context.source));
    context.declares(kind.unwrap_or(Field), "name|property")
}

/// `constructor(private readonly store: Store)`
fn parameter_property<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.enclosing.filter(|method| method.name == "constructor")?;
    let is_property =
        context.node.at("accessibility_modifier").is_some() || context.node.has_token("readonly");
    Some(context.declares(Field, "pattern").filter(|_| is_property)?.owned_by(""))
}

fn bare_enum_member<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.enclosing.filter(|outer| outer.kind == Enum)?;
    (context.ancestor(1)?.kind() == "enum_body").then(|| context.named(Constant, context.node))
}

/// Inside a function, such a pair is nearly always a callback, unless its object is returned.
fn function_property<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let is_returned = || {
        let is_passed_through = |kind: &&str| {
            matches!(
                *kind,
                "object"
                    | "pair"
                    | "parenthesized_expression"
                    | "as_expression"
                    | "satisfies_expression"
            )
        };
        let mut around = context.ancestors.iter().rev().map(Node::kind);
        matches!(
            around.find(|kind| !is_passed_through(kind)),
            Some("return_statement" | "arrow_function")
        )
    };
    let value =
        context.node.child_by_field_name("value").filter(|_| !context.is_local || is_returned())?;
    kind_of(value, context.source).and_then(|_| context.declares(Method, "key"))
}

/// `exports.run = …`, `Job.prototype.run = function …`, and `this.name = …` in a constructor.
fn assigned_member<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let object = context.text("left/object")?;
    let kind = kind_of(context.node.at("right")?, context.source);
    let member = |kind| context.declares(kind, "left/property");
    match object {
        "exports" | "module.exports" => member(kind.unwrap_or(Variable)),
        "module" => context.declares(kind?, "right/name"),
        "this" if context.enclosing?.name == "constructor" => {
            Some(member(if kind.is_some() { Method } else { Field })?.owned_by(""))
        }
        _ if kind.is_some() && (!context.is_local || object.ends_with(".prototype")) => {
            Some(member(Method)?.owned_by(object.trim_end_matches(".prototype")))
        }
        _ => None,
    }
}

fn call(code: &mut Lowering, node: Node) -> Option<TermId> {
    match (node.at("function")?.text(code.source), node.at("arguments/string")) {
        ("require" | "import", Some(module)) => Some(code.module(module.text(code.source), node)),
        _ => {
            let callee = code.term_at(node, "function")?;
            Some(code.call(node, callee, "arguments"))
        }
    }
}

/// A property is a field in a named type, and a pair in an anonymous one.
fn property(code: &mut Lowering, node: Node) -> Option<TermId> {
    let (name, value) = (node.at("name")?, code.term_at(node, "type")?);
    code.attach(name, TypeAndValue { declared_type: Some(value), value: None });
    Some(code.add(Form::Pair { key: name.text(code.source).to_owned(), value }, node))
}

fn assignment(code: &mut Lowering, node: Node) -> Option<TermId> {
    let (target, value) = (node.at("left")?, code.term_at(node, "right")?);
    if target.text(code.source) == "module.exports" {
        code.export_whole(value);
    }
    code.reassign(target, value);
    code.attach(target, TypeAndValue::untyped(value));
    Some(value)
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::Npm),
    manifests: &[("package.json", structured::npm)],
    build_files: &[("package.json", "Node")],
    installed: &["node_modules", "bower_components", "jspm_packages"],
    caches: &[".next", ".nuxt", ".parcel-cache", ".svelte-kit", ".turbo"],
    library_paths: &["/node_modules/"],
    ..Toolchain::NONE
};
