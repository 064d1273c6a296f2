use super::{Comments, Declared, Grammar, Place, Rule, custom, declares};
use crate::DeclarationKind::{self, *};

pub(crate) static SQL: Grammar = Grammar::new(|| tree_sitter_sequel::LANGUAGE.into(), RULES)
    .opaque(&["insert", "select", "from", "update", "create_query", "function_body", "alter_table"])
    .comments(Comments::DASHES);

const RULES: &[Rule] = &[
    custom("create_table", |place| object(place, Table)),
    custom("create_view", |place| object(place, Table)),
    custom("create_materialized_view", |place| object(place, Table)),
    custom("create_function", |place| object(place, Function)),
    custom("create_type", |place| object(place, Type)),
    custom("create_trigger", |place| object(place, Resource)),
    custom("create_sequence", |place| object(place, Resource)),
    declares("create_index", Resource, "column"),
    declares("create_schema", Module, "identifier"),
    declares("column_definition", Field, "name"),
];

fn object<'a>(place: &Place<'a, '_>, kind: DeclarationKind) -> Option<Declared<'a>> {
    let declared = place.declares(kind, "object_reference/name")?;
    Some(Declared { owner: place.text("object_reference/schema"), ..declared })
}
