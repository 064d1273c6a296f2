//! String literals: their unquoted text, and the expressions interpolated into it.

use tree_sitter::Node;

use super::lower::Lowering;
use super::{Form, TermId};
use crate::tree::Navigate;

const QUOTES: [char; 3] = ['"', '\'', '`'];
const INTERPOLATIONS: &[&str] =
    &["interpolation", "template_substitution", "interpolated_expression"];

impl Lowering<'_> {
    pub(super) fn string(&mut self, node: Node) -> Option<TermId> {
        let (start, content) = unquoted(node.text(self.source));
        let start = node.start_byte() + start;
        let end = start + content.len();
        if self.type_bytes.contains(&start) && is_identifier(content) {
            return Some(self.add(Form::Name(content.to_owned()), node));
        }

        let is_slot =
            |part: &Node| INTERPOLATIONS.contains(&part.kind()) || self.term(*part).is_some();
        let slots: Vec<_> = node.parts().filter(is_slot).collect();
        let mut pieces = Vec::new();
        let mut copied = start;
        for slot in slots {
            pieces.push(self.text_between(copied, slot.start_byte(), node));
            let inner = self.term(slot).or_else(|| slot.parts().find_map(|part| self.term(part)));
            pieces.push(inner.unwrap_or_else(|| self.add(Form::Other, slot)));
            copied = slot.end_byte();
        }
        let last = self.text_between(copied, end, node);
        if pieces.is_empty() {
            return Some(last);
        }
        pieces.push(last);
        Some(self.add(Form::Join(pieces), node))
    }

    fn text_between(&mut self, start: usize, end: usize, node: Node) -> TermId {
        self.add(Form::Text(self.source.get(start..end).unwrap_or_default().to_owned()), node)
    }
}

/// Where the content of `f"…"`, `r#"…"#` or `:symbol` starts, and the content.
fn unquoted(literal: &str) -> (usize, &str) {
    let Some(opening) = literal.find(QUOTES) else {
        let content = literal.trim_start_matches(':');
        return (literal.len() - content.len(), content);
    };
    let quote = char::from(literal.as_bytes()[opening]);
    let rest = literal[opening..].trim_start_matches(quote);
    let content = rest.trim_end_matches('#').trim_end_matches(quote);
    (literal.len() - rest.len(), content)
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(pulse_base::is_identifier_char)
}
