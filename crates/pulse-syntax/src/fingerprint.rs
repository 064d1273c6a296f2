//! A hash of code that ignores its formatting.

use std::fmt;
use std::path::Path;

use tree_sitter::Node;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::chunk::kind_and_reader;
use crate::language::{Language, Reader};
use crate::lines::Lines;
use crate::outline::parsed::{self, DeclarationNode};
use crate::outline::{ends_with_name, unparsed_sections};
use crate::tree::PARSE_TIMEOUT;
use crate::tree::{Navigate, walk};

/// Punctuation that formatters add and remove. The shape of the tree keeps what it meant.
const LAYOUT_TOKENS: &[&str] = &[",", ";", "(", ")", "\\"];
/// Nodes that formatters put around a single other node.
const LAYOUT_NODES: &[&str] =
    &["parenthesized_expression", "parenthesized_type", "formal_parameters", "required_parameter"];

/// People stored fingerprints of these before they had grammars, so they are hashed as text.
const HASHED_AS_TEXT: &[&str] = &["Astro", "Dart", "Lua", "Protobuf", "Scala"];

/// Shown, and stored, as sixteen hexadecimal digits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fingerprint(u64);

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// The fingerprint of a file, or of every declaration, heading or key in it that `symbol` names.
/// `None` means that there is no such symbol.
///
/// White space, comments, the style of quotes, optional punctuation, and the order of functions,
/// types and imports make no difference. In a file with no grammar, only white space makes none.
pub fn fingerprint(
    path: impl AsRef<Path>,
    text: &str,
    symbol: Option<&str>,
) -> Option<Fingerprint> {
    let (_, reader) = kind_and_reader(path.as_ref(), text);
    let as_text = Language::of(path).filter(|it| HASHED_AS_TEXT.contains(&it.name()));
    as_text
        .and_then(|_| hash_with(Reader::Keywords, text, symbol))
        .or_else(|| hash_with(reader, text, symbol))
}

fn hash_with(reader: Reader, text: &str, symbol: Option<&str>) -> Option<Fingerprint> {
    let lines = Lines::new(text);
    let has_markup = matches!(reader, Reader::Scripts(_)) && symbol.is_none();
    let tree = if has_markup { None } else { reader.parse(&lines, PARSE_TIMEOUT) };

    let hashes: Vec<u64> = match (reader.grammar().zip(tree.as_ref()), symbol) {
        (Some((grammar, tree)), symbol) => {
            let sites = parsed::sites(grammar, tree, &lines);
            let hash = |node| hash_tree(node, text, &sites);
            match symbol {
                Some(symbol) => named(&sites, symbol).map(hash).collect(),
                None => vec![hash(tree.root_node())],
            }
        }
        (None, Some(symbol)) => unparsed_sections(reader, &lines)
            .into_iter()
            .filter(|section| ends_with_name(&section.title, symbol))
            .map(|section| hash_without_space(&text[lines.bytes(section.rows)]))
            .collect(),
        (None, None) => vec![hash_without_space(text)],
    };
    hashes.into_iter().reduce(u64::wrapping_add).map(Fingerprint)
}

/// An exact match wins: `run` means the top-level function if there is one, not `Job.run`.
fn named<'a, 't>(
    sites: &'a [DeclarationNode<'t>],
    symbol: &'a str,
) -> impl Iterator<Item = Node<'t>> + 'a {
    let is_exact = move |site: &DeclarationNode| site.declaration.qualified_name == symbol;
    let has_exact = sites.iter().any(is_exact);
    sites
        .iter()
        .filter(
            move |site| if has_exact { is_exact(site) } else { site.declaration.is_named(symbol) },
        )
        .map(|site| if site.declaration.kind.is_value() { site.node } else { site.whole })
}

fn hash_without_space(text: &str) -> u64 {
    xxh3_64(text.split_whitespace().collect::<String>().as_bytes())
}

/// A node whose children are still being hashed.
#[derive(Default)]
struct OpenNode {
    in_order: Vec<u64>,
    in_any_order: u64,
    is_layout: bool,
    may_move: bool,
}

impl OpenNode {
    fn add(&mut self, hash: u64, may_move: bool) {
        match may_move {
            true => self.in_any_order = self.in_any_order.wrapping_add(hash),
            false => self.in_order.push(hash),
        }
    }

    fn finish(&self) -> u64 {
        if let ([only], true) = (self.in_order.as_slice(), self.is_layout) {
            return *only;
        }
        let mut hasher = Xxh3::new();
        for hash in self.in_order.iter().chain([&self.in_any_order]) {
            hasher.update(&hash.to_le_bytes());
        }
        hasher.digest()
    }
}

fn hash_tree(root: Node, source: &str, sites: &[DeclarationNode]) -> u64 {
    // The order of a returned object's entries can matter.
    let is_entry = |site: &DeclarationNode| site.is_local && site.node.kind() == "pair";
    let movable = sites.iter().filter(|site| !site.declaration.kind.is_value() && !is_entry(site));
    let movable: rustc_hash::FxHashSet<_> = movable.map(|site| site.whole.id()).collect();
    let mut stack = vec![OpenNode::default()];
    walk(root, |node, ancestors| {
        close_down_to(&mut stack, ancestors.len() + 1);
        let kind = node.kind();
        let is_layout_token = !node.is_named() && LAYOUT_TOKENS.contains(&kind);
        if is_layout_token || (node.is_extra() && !node.is_error()) || kind.ends_with("comment") {
            return false;
        }
        let may_move =
            movable.contains(&node.id()) || kind.starts_with("import") || kind == "use_declaration";
        if is_hashed_whole(node) {
            let parent = stack.len() - 1;
            if let Some(hash) = hash_token(node, source) {
                stack[parent].add(hash, may_move);
            }
            return false;
        }
        stack.push(OpenNode {
            is_layout: LAYOUT_NODES.contains(&kind),
            may_move,
            ..OpenNode::default()
        });
        true
    });
    close_down_to(&mut stack, 1);
    stack[0].finish()
}

fn close_down_to(stack: &mut Vec<OpenNode>, depth: usize) {
    while stack.len() > depth
        && let Some(closed) = stack.pop()
        && let Some(parent) = stack.last_mut()
    {
        parent.add(closed.finish(), closed.may_move);
    }
}

/// Grammars hide some of the text of strings and of what they could not parse.
fn is_hashed_whole(node: Node) -> bool {
    let kind = node.kind();
    node.child_count() == 0
        || node.is_error()
        || kind.contains("string")
        || kind.contains("heredoc")
}

fn hash_token(node: Node, source: &str) -> Option<u64> {
    let text = node.text(source).trim();
    if text.is_empty() {
        return None;
    }
    let requoted = text.replace("\\'", "'").replace("\\\"", "\"").replace('\'', "\"");
    let is_laid_out = text.contains('\n') || !node.kind().contains("string");
    Some(if is_laid_out { hash_without_space(&requoted) } else { xxh3_64(requoted.as_bytes()) })
}
