//! Parsing with limits on time and work, and walking a syntax tree without recursion.

use std::cell::RefCell;
use std::iter;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser, Point, Tree};

use crate::chunk::kind_and_reader;
use crate::grammar::Grammar;
use crate::language::Reader;
use crate::lines::Lines;
use crate::repair::repaired;

/// The timeout for one parse. Half a megabyte of ordinary code takes a thirtieth of it.
pub(crate) const PARSE_TIMEOUT: Duration = Duration::from_secs(3);

/// The parser calls back once per hundred steps, about 6 times per KiB of ordinary code. Text that
/// stays ambiguous, such as `a<a<a<…`, causes 90 calls and takes 2.3 MB of memory per KiB.
const MAX_PROGRESS_CALLS: usize = 5_000;
/// `MAX_PROGRESS_CALLS` is allowed for each this many bytes.
const BUDGET_UNIT_BYTES: usize = 256 << 10;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl Reader {
    pub(crate) fn grammar(self) -> Option<&'static Grammar> {
        match self {
            Self::Parsed(grammar) | Self::Scripts(grammar) => Some(grammar),
            _ => None,
        }
    }

    /// Returns `None` when there is no grammar, or parsing exceeds `limit` or its budget of steps.
    pub(crate) fn parse(self, lines: &Lines, limit: Duration) -> Option<Tree> {
        let ranges =
            if matches!(self, Self::Scripts(_)) { scripts(lines.text()) } else { Vec::new() };
        let grammar = self.grammar()?;
        parse_ranges(grammar, lines, &repaired(grammar, lines), &ranges, limit)
    }
}

/// Parses the `ranges` of `text`, or all of it if there are none. `text` has the offsets of `lines`.
pub(crate) fn parse_ranges(
    grammar: &Grammar,
    lines: &Lines,
    text: &[u8],
    ranges: &[Range<usize>],
    limit: Duration,
) -> Option<Tree> {
    let point = |byte| {
        let row = lines.row_at(byte);
        Point::new(row, byte - lines.bytes(row..row).start)
    };
    let range = |bytes: &Range<usize>| tree_sitter::Range {
        start_byte: bytes.start,
        end_byte: bytes.end,
        start_point: point(bytes.start),
        end_point: point(bytes.end),
    };
    let started = Instant::now();
    let mut budget = 0..MAX_PROGRESS_CALLS * (text.len() / BUDGET_UNIT_BYTES + 1);
    let mut check = |_: &ParseState| match budget.next() {
        Some(_) if started.elapsed() <= limit => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    PARSER.with_borrow_mut(|parser| {
        // This also forgets a parse that was cut short.
        parser.set_language(&(grammar.language)()).ok()?;
        parser.set_included_ranges(&ranges.iter().map(range).collect::<Vec<_>>()).ok()?;
        let options = ParseOptions::new().progress_callback(&mut check);
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options))
    })
}

/// Parses `text` and nothing more: the baseline that indexing is measured against.
#[doc(hidden)]
pub fn parse_only(path: impl AsRef<Path>, text: &str) -> bool {
    let (_, reader) = kind_and_reader(path.as_ref(), text);
    reader.parse(&Lines::new(text), PARSE_TIMEOUT).is_some()
}

/// Astro's frontmatter, and the content of each `<script>` element. The first range may be empty,
/// since tree-sitter would read an empty list as the whole file.
fn scripts(text: &str) -> Vec<Range<usize>> {
    let frontmatter = text.trim_start().strip_prefix("---").and_then(|inside| {
        let start = text.len() - inside.len();
        Some(start..start + inside.find("\n---")? + 1)
    });
    let mut spans = Vec::from([frontmatter.unwrap_or_default()]);
    let mut rest = &text[spans[0].end..];
    while let Some((_, element)) = rest.split_once("<script")
        && let Some((_, inside)) = element.split_once('>')
        && let Some((script, after)) = inside.split_once("</script")
    {
        let start = text.len() - inside.len();
        spans.push(start..start + script.len());
        rest = after;
    }
    spans
}

/// Visits `root` and what is below it in the order of the text. `visit` is given each node with
/// its ancestors, outermost first, and answers whether to go inside it.
pub(crate) fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>, &[Node<'t>]) -> bool) {
    let mut cursor = root.walk();
    let mut ancestors = Vec::new();
    loop {
        let node = cursor.node();
        if visit(node, &ancestors) && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
            ancestors.pop();
        }
    }
}

/// Shorthand for reading a node.
pub(crate) trait Navigate<'t>: Sized {
    /// The named children, comments aside.
    fn parts(self) -> impl Iterator<Item = Node<'t>>;

    /// Follows `path`, whose steps have `/` between them. A step is a field's name or else a
    /// child's kind; `^` is the first part, `$` the last and `..` the parent. `|` separates
    /// whole alternatives.
    fn at(self, path: &str) -> Option<Node<'t>>;

    fn text(self, source: &str) -> &str;

    /// Whether a direct child is the keyword or punctuation `token`.
    fn has_token(self, token: &str) -> bool;
}

impl<'t> Navigate<'t> for Node<'t> {
    fn parts(self) -> impl Iterator<Item = Node<'t>> {
        children(self).filter(|child| child.is_named() && (!child.is_extra() || child.is_error()))
    }

    fn at(self, path: &str) -> Option<Node<'t>> {
        let step = |node: Node<'t>, step: &str| match step {
            "" => None,
            "." => Some(node),
            ".." => node.parent(),
            "^" => node.parts().next(),
            "$" => node.parts().last(),
            _ => node.child_by_field_name(step).or_else(|| node.parts().find(|n| n.kind() == step)),
        };
        path.split('|').find_map(|steps| steps.split('/').try_fold(self, step))
    }

    fn text(self, source: &str) -> &str {
        source.get(self.byte_range()).unwrap_or_default()
    }

    fn has_token(self, token: &str) -> bool {
        children(self).any(|child| !child.is_named() && child.kind() == token)
    }
}

fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    let mut has_next = cursor.goto_first_child();
    iter::from_fn(move || {
        let child = has_next.then(|| cursor.node());
        has_next = has_next && cursor.goto_next_sibling();
        child
    })
}
