//! The sentence with which a README says what something is.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

const MAX_SENTENCE_BYTES: usize = 200;
/// Fewer words outside links make a row of badges or a menu.
const MIN_WORDS: usize = 2;
/// After this many headings a README has moved on to installation.
const MAX_HEADINGS: usize = 2;
/// What project generators write.
const BOILERPLATE: &[&str] = &[
    "add your description here",
    "bootstrapped with",
    "demo project for spring boot",
    "this template ",
    "was generated with",
];

/// The first sentence of prose in Markdown, as plain text on one line.
pub fn first_sentence(markdown: &str) -> Option<String> {
    let (mut paragraph, mut words, mut headings) = (String::new(), 0, 0);
    let (mut is_in_link, mut is_in_image, mut is_in_list) = (false, false, false);
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    for event in Parser::new_ext(markdown, options) {
        match event {
            Event::Start(Tag::Heading { .. }) if headings == MAX_HEADINGS => return None,
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Start(Tag::Paragraph) => (paragraph, words) = (String::new(), 0),
            Event::Start(Tag::Link { .. }) | Event::End(TagEnd::Link) => is_in_link = !is_in_link,
            Event::Start(Tag::Image { .. }) => is_in_image = true,
            Event::End(TagEnd::Image) => is_in_image = false,
            Event::Start(Tag::List(_)) => is_in_list = true,
            Event::End(TagEnd::List(_)) => is_in_list = false,
            Event::Text(text) | Event::Code(text) if !is_in_image => {
                words += if is_in_link { 0 } else { count_words(&text) };
                paragraph += &text;
            }
            Event::SoftBreak | Event::HardBreak => paragraph.push(' '),
            Event::End(TagEnd::Paragraph)
                if words >= MIN_WORDS && !is_in_list && is_prose(&paragraph) =>
            {
                return Some(cut(&paragraph)).filter(|sentence| !is_boilerplate(sentence));
            }
            _ => {}
        }
    }
    None
}

/// In scripts without spaces, each character counts.
fn count_words(text: &str) -> usize {
    let spaced = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count();
    spaced.max(text.chars().filter(|c| c.is_alphabetic() && *c >= '\u{e00}').count())
}

/// Leaves out reStructuredText's directives, GitHub's alerts, and the line before a list or a command.
fn is_prose(paragraph: &str) -> bool {
    !paragraph.trim_start().starts_with(['.', ':', '|', '[', '=']) && !paragraph.ends_with(':')
}

fn is_boilerplate(sentence: &str) -> bool {
    BOILERPLATE.iter().any(|phrase| sentence.to_lowercase().contains(phrase))
}

fn cut(paragraph: &str) -> String {
    let text = paragraph.split_whitespace().collect::<Vec<_>>().join(" ");
    // A full stop before a small letter ends an abbreviation.
    let is_end = |&(at, mark): &(usize, &str)| {
        let rest = text[at + mark.len()..].strip_prefix(' ');
        mark == "。" || rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let end = text.match_indices(['.', '!', '?', '。']).find(is_end);
    let sentence = end.map_or(text.as_str(), |(at, mark)| &text[..at + mark.len()]);
    if sentence.len() <= MAX_SENTENCE_BYTES {
        return sentence.to_owned();
    }
    let kept = &sentence[..sentence.floor_char_boundary(MAX_SENTENCE_BYTES)];
    format!("{}…", kept.rsplit_once(' ').map_or(kept, |(whole_words, _)| whole_words))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn titles_badges_and_boilerplate_are_not_a_description() {
        let cases = [
            (
                "# Cart\n\n[![CI](a.svg)](b) [Docs](c) | [Chat](d)\n\nKeeps *carts*, e.g. in\n`Redis`. More.",
                Some("Keeps carts, e.g. in Redis."),
            ),
            ("Cart\r\n====\r\n\r\n.. image:: a b\r\n\r\nKeeps carts", Some("Keeps carts")),
            (
                "---\ntitle: a b\n---\n> [!NOTE]\n> Moved here.\n\n保存购物车。其他",
                Some("保存购物车。"),
            ),
            ("This is a Next.js project bootstrapped with `create-next-app`.", None),
            ("# Cart\n## Install\nRun this:\n## Test\nRun the tests.", None),
        ];
        for (markdown, expected) in cases {
            assert_eq!(first_sentence(markdown).as_deref(), expected, "{markdown}");
        }
    }
}
