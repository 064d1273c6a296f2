use crate::DeclarationKind::{self, *};
use crate::grammar::{Comments, Declared, Grammar, Place, Rule, Shape, Shapes, custom, declares};

pub(crate) static SQL: Grammar =
    Grammar::new(|| tree_sitter_sequel::LANGUAGE.into(), RULES, SHAPES)
        .opaque(&[
            "insert",
            "select",
            "from",
            "update",
            "create_query",
            "function_body",
            "alter_table",
        ])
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

const SHAPES: Shapes = &[
    ("identifier", Shape::Name),
    ("object_reference", Shape::Member("schema", "name")),
    ("field", Shape::Member("object_reference", "name")),
];

fn object<'a>(place: &Place<'a, '_>, kind: DeclarationKind) -> Option<Declared<'a>> {
    let declared = place.declares(kind, "object_reference/name")?;
    Some(Declared { owner: place.text("object_reference/schema"), ..declared })
}
