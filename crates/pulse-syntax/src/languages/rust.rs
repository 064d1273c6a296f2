use std::borrow::Cow;

use tree_sitter::Node;

use crate::DeclarationKind::*;
use crate::code::lower::Lowering;
use crate::code::{Form, TermId};
use crate::grammar::{
    Bodies, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::lines::Lines;
use crate::packages::{Ecosystem, Toolchain, structured};
use crate::tree::Navigate;

pub(crate) static RUST: Grammar = Grammar {
    this_words: &["Self"],
    bare_parameters: "parameters",
    matches_constants: true,
    opaque: &["use_declaration", "attribute_item", "token_tree", "line_comment", "where_clause"],
    repair: Some(open_item_macros),
    bodies: Some(Bodies::Braced("fn ")),
    ..Grammar::new(|| tree_sitter_rust::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("function_item", Function, "name"),
    declares("function_signature_item", Function, "name"),
    declares("macro_definition", Macro, "name"),
    declares("struct_item", Struct, "name"),
    declares("union_item", Struct, "name"),
    declares("enum_item", Enum, "name"),
    declares("enum_variant", Constant, "name"),
    declares("field_declaration", Field, "name"),
    declares("trait_item", Interface, "name"),
    declares("type_item", Type, "name"),
    declares("associated_type", Type, "name"),
    declares("const_item", Constant, "name"),
    declares("static_item", Constant, "name"),
    custom("mod_item", inline_module),
    custom("impl_item", implementation),
];

const SHAPES: Shapes = &[
    ("identifier type_identifier shorthand_field_identifier crate super", Shape::Name),
    ("self", Shape::This),
    ("field_expression", Shape::Member("value", "field")),
    ("scoped_identifier scoped_type_identifier", Shape::Member("path", "name")),
    ("call_expression", Shape::Call("function", "arguments")),
    ("struct_expression", Shape::Call("name", "body")),
    ("macro_invocation", Shape::Custom(macro_call)),
    ("generic_type generic_type_with_turbofish", Shape::Index("type", "type_arguments")),
    ("generic_function", Shape::Same("function")),
    ("index_expression", Shape::Index("^", "$")),
    ("string_literal raw_string_literal", Shape::Text),
    ("binary_expression", Shape::Operator),
    ("array_expression array_type", Shape::List),
    ("field_initializer", Shape::Pair("field", "value")),
    ("let_declaration let_condition parameter", Shape::Bind("pattern", "type", "value")),
    ("const_item static_item field_declaration type_item", Shape::Bind("name", "type", "value")),
    ("match_pattern", Shape::Bind("^", "", "")),
    ("for_expression", Shape::Each("pattern", "value")),
    ("function_item function_signature_item closure_expression", Shape::Function("return_type")),
    ("impl_item trait_item enum_item struct_item", Shape::Type("trait bounds")),
    ("block match_arm if_expression while_expression mod_item", Shape::Block),
    ("return_expression", Shape::Return),
    ("attribute", Shape::Annotation("^", "arguments")),
    ("mutable_specifier lifetime visibility_modifier", Shape::Ignored),
    ("use_declaration extern_crate_declaration", Shape::Import(import)),
];

/// `mod name;` only says that a file exists.
fn inline_module<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    context.node.child_by_field_name("body")?;
    context.declares(Module, "name")
}

fn implementation<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let mut target = context.node.at("type")?;
    while let Some(inner) = target.at("type|name") {
        target = inner;
    }
    Some(context.named(Type, target).extension())
}

/// The items in `cfg_net! { … }` or `pin_project! { … }` are bare tokens to the grammar. Written
/// as `extern { … }`, they parse like any others.
fn open_item_macros(lines: &Lines, bytes: &mut Cow<[u8]>) {
    const ITEM_STARTS: &[&str] = &[
        "///", "#[", "pub", "impl", "fn ", "async ", "struct ", "enum ", "static ", "use ", "mod ",
    ];
    const STAND_IN: &[u8] = b"extern";
    for row in memchr::memmem::find_iter(lines.text().as_bytes(), "! {").map(|at| lines.row_at(at))
    {
        let Some(call) = lines.trimmed(row).strip_suffix(" {") else { continue };
        let is_macro = call.len() >= STAND_IN.len()
            && call.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:!".contains(&byte));
        if is_macro && lines.starts_with_any(row + 1, ITEM_STARTS) {
            let start = lines.bytes(row..row).start + lines.indent(row);
            let call = &mut bytes.to_mut()[start..start + call.len()];
            call.fill(b' ');
            call[..STAND_IN.len()].copy_from_slice(STAND_IN);
        }
    }
}

/// A macro's arguments are bare tokens between commas. Each lowers to its last name or string.
fn macro_call(code: &mut Lowering, node: Node) -> Option<TermId> {
    let (callee, tree) = (code.term_at(node, "macro")?, node.at("token_tree")?);
    let tokens: Vec<_> = tree.children(&mut tree.walk()).collect();
    let between_brackets = tokens.get(1..tokens.len().saturating_sub(1))?;
    let argument = |tokens: &[Node]| {
        let last = *tokens.last()?;
        let term = code.term(last).filter(|_| last.kind() != "token_tree");
        Some(term.unwrap_or_else(|| code.add(Form::Other, last)))
    };
    let arguments =
        between_brackets.split(|token| token.kind() == ",").filter_map(argument).collect();
    Some(code.add(Form::Call { callee, arguments }, node))
}

fn import(code: &mut Lowering, node: Node) -> Option<()> {
    let mut pending = vec![(None, node.at("argument|name")?)];
    while let Some((prefix, tree)) = pending.pop() {
        match tree.kind() {
            "use_list" => pending.extend(tree.parts().map(|part| (prefix, part))),
            "scoped_use_list" => {
                pending.push((path(code, prefix, tree.at("path")?), tree.at("list")?))
            }
            "use_wildcard" => {
                let module = tree.at("^").map_or(prefix, |module| path(code, prefix, module));
                code.code.wildcards.extend(module);
            }
            _ => {
                let alias = tree.child_by_field_name("alias");
                let term =
                    path(code, prefix, if alias.is_some() { tree.at("path")? } else { tree })?;
                let own = match &code.code[term].form {
                    Form::Module(name) | Form::Member { name, .. } => name.clone(),
                    _ => continue,
                };
                code.alias(alias.map_or(&own, |alias| alias.text(code.source)), term);
            }
        }
    }
    Some(())
}

/// The term for `a::b::c` after `prefix`. With no prefix, `a` is a module.
fn path(code: &mut Lowering, prefix: Option<TermId>, node: Node) -> Option<TermId> {
    let text = node.text(code.source);
    text.split("::").map(str::trim).filter(|part| !part.is_empty()).fold(prefix, |object, part| {
        Some(match object {
            Some(object) if part == "self" => object,
            Some(object) => code.member_called(object, part, node),
            None => code.module(part, node),
        })
    })
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::Cargo),
    manifests: &[("cargo.toml", structured::cargo)],
    build_files: &[("Cargo.toml", "Cargo")],
    vendored: &["vendor"],
    library_paths: &["/.cargo/registry/"],
    ..Toolchain::NONE
};
