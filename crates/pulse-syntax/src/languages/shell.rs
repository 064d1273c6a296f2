use crate::DeclarationKind::*;
use crate::grammar::{Comments, Grammar, Rule, Shape, Shapes, declares};

pub(crate) static SHELL: Grammar = Grammar {
    opaque: &["command", "pipeline", "for_statement", "c_style_for_statement", "while_statement"],
    comments: Comments::HASH,
    ..Grammar::new(|| tree_sitter_bash::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("function_definition", Function, "name"),
    declares("variable_assignment", Variable, "variable_name"),
];

const SHAPES: Shapes = &[("command_name variable_name", Shape::Name)];
