use crate::DeclarationKind::{self, *};
use crate::grammar::{
    Comments, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};

pub(crate) static SQL: Grammar = Grammar {
    opaque: &["insert", "select", "from", "update", "create_query", "function_body", "alter_table"],
    comments: Comments::DASHES,
    ..Grammar::new(|| tree_sitter_sequel::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    custom("create_table", |context| object(context, Table)),
    custom("create_view", |context| object(context, Table)),
    custom("create_materialized_view", |context| object(context, Table)),
    custom("create_function", |context| object(context, Function)),
    custom("create_type", |context| object(context, Type)),
    custom("create_trigger", |context| object(context, Resource)),
    custom("create_sequence", |context| object(context, Resource)),
    declares("create_index", Resource, "column"),
    declares("create_schema", Module, "identifier"),
    declares("column_definition", Field, "name"),
];

const SHAPES: Shapes = &[
    ("identifier", Shape::Name),
    ("object_reference", Shape::Member("schema", "name")),
    ("field", Shape::Member("object_reference", "name")),
];

fn object<'a>(context: &NodeContext<'a, '_>, kind: DeclarationKind) -> Option<Declared<'a>> {
    let declared = context.declares(kind, "object_reference/name")?;
    Some(Declared { owner: context.text("object_reference/schema"), ..declared })
}
