//! `import` and `export`.

use tree_sitter::Node;

use crate::code::TermId;
use crate::code::lower::Lowering;
use crate::tree::Navigate;

pub(super) fn import(code: &mut Lowering, node: Node) -> Option<()> {
    let source = code.source;
    let module = code.module(node.at("source")?.text(source), node);
    for clause in node.at("import_clause")?.parts() {
        match clause.kind() {
            "namespace_import" => code.alias(clause.at("^")?.text(source), module),
            "named_imports" => {
                for specifier in clause.parts() {
                    let term = code.member(module, specifier.at("name")?);
                    code.alias(specifier.at("alias|name")?.text(source), term);
                }
            }
            _ => {
                let term = code.member_called(module, "default", clause);
                code.alias(clause.text(source), term);
            }
        }
    }
    Some(())
}

/// Top-level names count as exported already; this handles the other forms of export.
pub(super) fn export(code: &mut Lowering, node: Node) -> Option<TermId> {
    let source = code.source;
    let module = node.at("source").map(|module| code.module(module.text(source), node));
    if let Some(clause) = node.at("export_clause") {
        for specifier in clause.parts() {
            let name = specifier.at("name")?;
            let term = match module {
                Some(module) => code.member(module, name),
                None => code.name(name),
            };
            code.code.exports.push((specifier.at("alias|name")?.text(source).to_owned(), term));
        }
    } else if let Some(name) = node.at("namespace_export/^") {
        code.code.exports.push((name.text(source).to_owned(), module?));
    } else if node.has_token("default") {
        let term = match node.at("declaration/name") {
            Some(name) => code.name(name),
            None => code.term_at(node, "value")?,
        };
        code.code.exports.push(("default".to_owned(), term));
    } else {
        code.code.wildcards.extend(module);
    }
    None
}
