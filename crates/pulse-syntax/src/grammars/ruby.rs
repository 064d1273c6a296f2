use super::{Comments, Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::*;
use crate::tree::Navigate;

pub(crate) static RUBY: Grammar = Grammar::new(|| tree_sitter_ruby::LANGUAGE.into(), RULES)
    .opaque(&["string", "hash", "array", "binary"])
    .comments(Comments::HASH);

const RULES: &[Rule] = &[
    declares("method", Function, "name"),
    declares("singleton_method", Method, "name"),
    custom("class", |place| Some(place.declares(Class, "name")?.split_at_last("::"))),
    custom("module", |place| Some(place.declares(Module, "name")?.split_at_last("::"))),
    custom("assignment", constant).entered(false),
    custom("simple_symbol", generated_member),
];

fn constant<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let name = place.node.at("left").filter(|left| left.kind() == "constant")?;
    Some(place.named(Constant, name))
}

/// `attr_reader :name` and its kin.
fn generated_member<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let kind = match place.ancestor(2)?.child_by_field_name("method")?.text(place.source) {
        "attr_reader" | "attr_writer" | "attr_accessor" => Field,
        "define_method" | "scope" => Method,
        _ => return None,
    };
    Some(place.named(kind, place.node))
}
