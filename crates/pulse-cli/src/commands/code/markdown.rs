//! Markdown, styled as it streams. Words are shown once no later text can change how they look,
//! so nothing on the screen is ever redrawn.

use console::Style;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::terminal::{Text, dim};

/// An opening `*` or backtick that is not closed within this many bytes is shown as plain text.
const MAX_SPAN_BYTES: usize = 200;

#[derive(Default)]
pub(super) struct Markdown {
    pending: String,
    /// The style of the current line, once its start has been seen.
    line: Option<Style>,
    /// The marker that opened the current code block.
    fence: Option<String>,
}

impl Markdown {
    pub(super) fn push(&mut self, text: &str) -> Text {
        let mut shown = Text::default();
        for piece in text.split_inclusive('\n') {
            self.pending += piece.trim_end_matches(['\r', '\n']);
            shown =
                shown + if piece.ends_with('\n') { self.end_line() } else { self.finished_words() };
        }
        shown
    }

    /// Ends the current line, if there is one, and resets the state.
    pub(super) fn finish(&mut self) -> Text {
        let rest = if self.pending.is_empty() && self.line.is_none() {
            Text::default()
        } else {
            self.end_line()
        };
        *self = Self::default();
        rest
    }

    fn end_line(&mut self) -> Text {
        let marker = if self.line.is_none() { self.block_marker() } else { Text::default() };
        let (text, style) =
            (std::mem::take(&mut self.pending), self.line.take().unwrap_or_default());
        marker + inline(&text, &style).text + "\n"
    }

    fn finished_words(&mut self) -> Text {
        let first_word = self.pending.trim_start().split_once(' ').map(|(word, _)| word);
        let is_prose =
            self.fence.is_none() && first_word.is_some_and(|word| fence_in(word).is_none());
        let marker =
            if self.line.is_none() && is_prose { self.block_marker() } else { Text::default() };
        let Some(style) = &self.line else { return marker };
        let settled = self.pending.rmatch_indices(' ').find_map(|(space, _)| {
            let words = inline(&self.pending[..=space], style);
            let is_finished = !words.is_open || self.pending.len() - space > MAX_SPAN_BYTES;
            is_finished.then_some((space, words.text))
        });
        let Some((space, words)) = settled else { return marker };
        self.pending.drain(..=space);
        marker + words
    }

    /// Consumes and renders a heading, list or quote marker, or a whole line of a code block.
    fn block_marker(&mut self) -> Text {
        let line = std::mem::take(&mut self.pending);
        let text = line.trim_start();
        if let Some(fence) = &self.fence {
            let closes = text.starts_with(fence) && fence_in(text) == Some(text.trim_end());
            self.fence.take_if(|_| closes);
            return if closes {
                dim("└")
            } else {
                dim("│ ") + Text::styled(&line, Style::new().cyan())
            };
        }
        if let Some(fence) = fence_in(text) {
            self.fence = Some(fence.to_owned());
            return dim(format!("┌ {}", &text[fence.len()..]));
        }
        let indent = &line[..line.len() - text.len()];
        let (marker, style, rest) = match text.split_once(' ') {
            Some(("-" | "*" | "+", rest)) => ("• ", Style::new(), rest),
            Some((">", rest)) => ("│ ", Style::new().italic(), rest),
            Some((hashes, rest)) if hashes.bytes().all(|byte| byte == b'#') => {
                ("", Style::new().bold(), rest)
            }
            _ => ("", Style::new(), text),
        };
        (self.pending, self.line) = (rest.to_owned(), Some(style));
        Text::from(indent) + dim(marker)
    }
}

fn fence_in(text: &str) -> Option<&str> {
    let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let length = text.len() - text.trim_start_matches(mark).len();
    (length >= 3).then(|| &text[..length])
}

struct Inline {
    text: Text,
    /// Some markup has opened, and may yet be closed.
    is_open: bool,
}

fn inline(source: &str, base: &Style) -> Inline {
    // Wrapping the text in this invisible character stops block parsing and whitespace trimming.
    const GUARD: char = '\u{2063}';
    let guarded = format!("{GUARD} {source} {GUARD}");
    let (mut styles, mut links) = (vec![base.clone()], Vec::new());
    let mut shown = Inline { text: Text::default(), is_open: false };
    for event in Parser::new_ext(&guarded, Options::empty()) {
        let style = styles.last().cloned().unwrap_or_default();
        let mut add = |text: Text| shown.text = std::mem::take(&mut shown.text) + text;
        match event {
            Event::Start(Tag::Strong) => styles.push(style.bold()),
            Event::Start(Tag::Emphasis) => styles.push(style.italic()),
            Event::End(TagEnd::Strong | TagEnd::Emphasis) => drop(styles.pop()),
            Event::Start(Tag::Link { dest_url, .. }) => links.push(dest_url),
            Event::End(TagEnd::Link) => {
                add(dim(format!(" ({})", links.pop().as_deref().unwrap_or_default())))
            }
            Event::Code(code) => add(Text::styled(&code, style.cyan())),
            Event::Text(text) | Event::InlineHtml(text) => {
                let text = text.replace(&format!("{GUARD} "), "").replace(&format!(" {GUARD}"), "");
                add(Text::styled(text.trim_matches(GUARD), style));
                shown.is_open |= text.contains(['*', '`', '[']);
            }
            _ => {}
        }
    }
    shown
}
