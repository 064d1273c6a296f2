use super::{Comments, Declared, Grammar, Place, Rule, custom};
use crate::DeclarationKind::*;
use crate::tree::Navigate;

pub(crate) static TERRAFORM: Grammar = Grammar::new(|| tree_sitter_hcl::LANGUAGE.into(), RULES)
    .comments(Comments { lines: &["#", "//"], ..Comments::SLASHES });

const RULES: &[Rule] = &[custom("block", block), custom("attribute", local).entered(false)];

/// A block is qualified as expressions refer to it: `var.region`, `aws_s3_bucket.logs`.
fn block<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    let labels = place.node.parts().filter(|part| part.kind() == "string_lit");
    let name = labels.last().filter(|_| place.enclosing.is_none())?;
    let (kind, owner) = match place.text("identifier")? {
        "resource" | "data" => (Resource, place.text("string_lit/template_literal")?),
        "variable" => (Variable, "var"),
        "module" => (Module, "module"),
        other => (Resource, other),
    };
    Some(place.named(kind, name.at("template_literal")?).owned_by(owner))
}

fn local<'a>(place: &Place<'a, '_>) -> Option<Declared<'a>> {
    place.ancestor(2)?.at("identifier").filter(|block| block.text(place.source) == "locals")?;
    Some(place.declares(Constant, "identifier")?.owned_by("local"))
}
