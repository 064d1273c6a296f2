//! C and C++ share their rules; a rule for a node that one grammar lacks never matches.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use crate::DeclarationKind::{self, *};
use crate::code::TermId;
use crate::code::lower::Lowering;
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::lines::Lines;
use crate::packages::Toolchain;
use crate::tree::Navigate;

pub(crate) static C: Grammar = grammar(|| tree_sitter_c::LANGUAGE.into());
pub(crate) static CPP: Grammar =
    Grammar { repair: Some(blank_class_macros), ..grammar(|| tree_sitter_cpp::LANGUAGE.into()) };

const fn grammar(language: fn() -> tree_sitter::Language) -> Grammar {
    Grammar {
        opaque: &[
            "compound_statement",
            "expression_statement",
            "init_declarator",
            "parameter_list",
            "preproc_include",
            "template_parameter_list",
            // A function's statements appear at the top level when a macro has confused the parser.
            "for_statement",
            "if_statement",
            "switch_statement",
            "while_statement",
        ],
        wrappers: &["template_declaration"],
        bodies: Some(Bodies::Braced("(")),
        ..Grammar::new(language, RULES, SHAPES)
    }
}

const RULES: &[Rule] = &[
    declares("preproc_function_def", Macro, "name"),
    declares("enumerator", Constant, "name"),
    declares("alias_declaration", Type, "name"),
    declares("concept_definition", Interface, "name"),
    declares("namespace_definition", Module, "name"),
    custom("preproc_def", defined_value).entered(false),
    custom("function_definition", function).entered(false),
    custom("declaration", variable),
    custom("field_declaration", member),
    custom("type_definition", type_definition),
    custom("struct_specifier", |context| with_body(context, Struct)),
    custom("union_specifier", |context| with_body(context, Struct)),
    custom("class_specifier", |context| with_body(context, Class)),
    custom("enum_specifier", |context| with_body(context, Enum)),
];

const SHAPES: Shapes = &[
    ("identifier type_identifier namespace_identifier", Shape::Name),
    ("this", Shape::This),
    ("field_expression", Shape::Member("argument", "field")),
    ("qualified_identifier", Shape::Member("scope", "name")),
    ("call_expression", Shape::Call("function", "arguments")),
    ("new_expression", Shape::Call("type", "arguments")),
    ("subscript_expression", Shape::Index("argument", "index")),
    ("template_type template_function", Shape::Index("name", "arguments")),
    ("struct_specifier class_specifier", Shape::Custom(record)),
    ("string_literal raw_string_literal", Shape::Text),
    ("binary_expression", Shape::Operator),
    ("cast_expression", Shape::Same("type")),
    ("initializer_list", Shape::List),
    (
        "declaration parameter_declaration optional_parameter_declaration field_declaration",
        Shape::Bind("declarator", "type", "declarator/value"),
    ),
    ("type_definition", Shape::Bind("declarator", "type", "")),
    ("for_range_loop", Shape::Each("declarator", "right")),
    ("function_definition lambda_expression", Shape::Function("type")),
    ("compound_statement for_statement namespace_definition", Shape::Block),
    ("return_statement", Shape::Return),
    ("type_qualifier", Shape::Ignored),
    ("preproc_include", Shape::Import(include)),
];

/// The grammar takes `class SHIPS_API Hull : Actor {` for a function, and loses the member that
/// follows a marker of Unreal or Qt. Blanks those macros.
fn blank_class_macros(lines: &Lines, bytes: &mut Cow<[u8]>) {
    const IN_HEAD: &str = r"(?x)\A(?:class|struct)\ +((?:[A-Z][A-Z0-9_]+(?:\([^()\n]*\))?\ +)+)
        ([A-Za-z_]\w*)(?:\ +final)?\s*(?::[^:]|\{)";
    const MARKERS: &[&str] = &[
        "GENERATED_",
        "Q_GADGET",
        "Q_OBJECT",
        "Q_PROPERTY(",
        "UCLASS(",
        "UENUM(",
        "UFUNCTION(",
        "UINTERFACE(",
        "UPROPERTY(",
        "USTRUCT(",
    ];
    static HEAD: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(IN_HEAD).expect("the pattern is valid"));
    for row in 0..lines.count() {
        let (text, start) = (lines.trimmed(row), lines.bytes(row..row).start + lines.indent(row));
        let is_alone = text.ends_with(')') || !text.contains([' ', '(', ',']);
        if is_alone && lines.starts_with_any(row, MARKERS) {
            bytes.to_mut()[start..start + text.len()].fill(b' ');
        } else if (text.starts_with("class ") || text.starts_with("struct "))
            && let Some(head) = HEAD.captures(&lines.text()[start..])
            && let Some(macros) = head.get(1).filter(|_| &head[2] != "final")
        {
            bytes.to_mut()[start + macros.start()..start + macros.end()].fill(b' ');
        }
    }
}

/// The innermost name of a node's declarator, and whether it declares a function.
fn declared_name(node: Node) -> Option<(Node, bool)> {
    let mut declarator = node.child_by_field_name("declarator")?;
    let mut is_function = false;
    loop {
        let inner = match declarator.kind() {
            "parenthesized_declarator" | "reference_declarator" | "attributed_declarator" => {
                declarator.at("^")
            }
            _ => declarator.child_by_field_name("declarator"),
        };
        let Some(inner) = inner else { return Some((declarator, is_function)) };
        is_function = declarator.kind() == "function_declarator";
        declarator = inner;
    }
}

/// A `#define` with no value is a flag or an include guard.
fn defined_value<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.node.child_by_field_name("value")?;
    context.declares(Macro, "name")
}

fn function<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let (name, _) = declared_name(context.node)?;
    let mut declared = context.named(Function, name).split_at_last("::");
    if let Some(owner) = declared.owner {
        declared = Declared { kind: Method, ..declared }.owned_by(owner.split('<').next()?);
    }
    Some(declared).filter(|declared| !["if", "for", "while", "switch"].contains(&&*declared.name))
}

/// Skips prototypes and `extern`s, whose definitions are elsewhere.
fn variable<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let (name, is_function) = declared_name(context.node)?;
    if is_function {
        return member(context);
    }
    let prefix = context.source.get(context.node.start_byte()..name.start_byte())?;
    let says = |word: &str| prefix.split_whitespace().any(|said| said.starts_with(word));
    let kind = if says("const") { Constant } else { Variable };
    (!says("extern") && !context.node.has_error()).then(|| context.named(kind, name))
}

fn member<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.enclosing.filter(|outer| outer.kind.is_type())?;
    let (name, is_function) = declared_name(context.node)?;
    Some(context.named(if is_function { Method } else { Field }, name))
}

fn type_definition<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    Some(context.named(Type, declared_name(context.node)?.0))
}

/// `struct cart` with no body only mentions the type.
fn with_body<'a>(context: &NodeContext<'a, '_>, kind: DeclarationKind) -> Option<Declared<'a>> {
    context.node.child_by_field_name("body")?;
    let declared = context.declares(kind, "name/name|name")?;
    let repeats_typedef = context.enclosing.is_some_and(|outer| outer.name == declared.name);
    (!repeats_typedef).then_some(declared)
}

/// Lowers `struct cart` to its name, and records a class's bases.
fn record(code: &mut Lowering, node: Node) -> Option<TermId> {
    let bases = node.at("base_class_clause").into_iter().flat_map(Navigate::parts);
    let bases = bases.filter_map(|base| code.term(base)).collect();
    code.extend(node, bases);
    code.term_at(node, "name")
}

fn include(code: &mut Lowering, node: Node) -> Option<()> {
    code.import_all(node.at("path")?.text(code.source), node);
    Some(())
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    build_files: &[("CMakeLists.txt", "CMake")],
    tool_files: &[("Makefile", "Make")],
    ..Toolchain::NONE
};
