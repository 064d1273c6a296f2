use std::borrow::Cow;

use super::{Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;
use crate::lines::Lines;
use crate::tree::Navigate;

pub(crate) static RUST: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into(), RULES)
    .opaque(&["use_declaration", "attribute_item", "token_tree", "line_comment", "where_clause"])
    .repair(open_item_macros);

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

/// `mod name;` only says that a file exists.
fn inline_module<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    place.node.child_by_field_name("body")?;
    place.declares(Module, "name")
}

fn implementation<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let mut target = place.node.at("type")?;
    while let Some(inner) = target.at("type|name") {
        target = inner;
    }
    Some(place.named(Type, target).extension())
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
        let Some(call) = lines.row(row).trim_start().strip_suffix(" {") else { continue };
        let is_macro = call.len() >= STAND_IN.len()
            && call.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_:!".contains(&byte));
        let first = lines.row(row + 1).trim_start();
        if is_macro && ITEM_STARTS.iter().any(|start| first.starts_with(start)) {
            let start = lines.bytes(row..row).start + lines.indent(row);
            let call = &mut bytes.to_mut()[start..start + call.len()];
            call.fill(b' ');
            call[..STAND_IN.len()].copy_from_slice(STAND_IN);
        }
    }
}
