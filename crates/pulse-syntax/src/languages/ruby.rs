use crate::DeclarationKind::*;
use crate::grammar::{
    Comments, Declared, Grammar, NodeContext, Rule, Shape, Shapes, custom, declares,
};
use crate::packages::{Ecosystem, Toolchain, textual};
use crate::tree::Navigate;

pub(crate) static RUBY: Grammar = Grammar {
    bare_parameters: "parameters",
    opaque: &["string", "hash", "array", "binary"],
    comments: Comments::HASH,
    ..Grammar::new(|| tree_sitter_ruby::LANGUAGE.into(), RULES, SHAPES)
};

const RULES: &[Rule] = &[
    declares("method", Function, "name"),
    declares("singleton_method", Method, "name"),
    custom("class", |context| Some(context.declares(Class, "name")?.split_at_last("::"))),
    custom("module", |context| Some(context.declares(Module, "name")?.split_at_last("::"))),
    custom("assignment", constant).entered(false),
    custom("simple_symbol", generated_member),
];

const SHAPES: Shapes = &[
    ("identifier constant instance_variable", Shape::Name),
    ("self", Shape::This),
    ("super", Shape::Super),
    ("scope_resolution", Shape::Member("scope", "name")),
    ("call", Shape::Send("receiver", "method", "arguments")),
    ("element_reference", Shape::Index("object", "$")),
    ("string", Shape::Text),
    ("simple_symbol", Shape::Word),
    ("binary", Shape::Operator),
    ("conditional", Shape::Either("consequence", "alternative")),
    ("array hash", Shape::List),
    ("pair", Shape::Pair("key", "value")),
    ("assignment operator_assignment", Shape::Bind("left", "", "right")),
    (
        "optional_parameter keyword_parameter splat_parameter block_parameter",
        Shape::Bind("name", "", "value"),
    ),
    ("for", Shape::Each("pattern", "value")),
    ("method singleton_method block do_block", Shape::Function("")),
    ("class module", Shape::Type("superclass")),
    ("return", Shape::Return),
];

fn constant<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let name = context.node.at("left").filter(|left| left.kind() == "constant")?;
    Some(context.named(Constant, name))
}

/// `attr_reader :name` and similar macros.
fn generated_member<'a>(context: &NodeContext<'a, '_>) -> Option<Declared<'a>> {
    let kind = match context.ancestor(2)?.child_by_field_name("method")?.text(context.source) {
        "attr_reader" | "attr_writer" | "attr_accessor" => Field,
        "define_method" | "scope" => Method,
        _ => return None,
    };
    Some(context.named(kind, context.node))
}

pub(super) static TOOLCHAIN: Toolchain = Toolchain {
    ecosystem: Some(Ecosystem::Bundler),
    manifests: &[("gemfile *.gemspec", textual::bundler)],
    build_files: &[("Gemfile", "Bundler")],
    vendored: &["vendor"],
    library_paths: &["/bundle/ruby/"],
    ..Toolchain::NONE
};
