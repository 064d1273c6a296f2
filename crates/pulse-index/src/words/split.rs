//! Finds the words of a text, and the parts of an identifier.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

/// A run of letters, digits and underscores, or two neighbouring characters of a script that is
/// written without spaces.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Word<'a> {
    pub(crate) text: &'a str,
    pub(crate) start: usize,
    /// Counted from 0.
    pub(crate) line: u32,
}

impl Word<'_> {
    pub(crate) fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

pub(crate) fn words(text: &str) -> Words<'_> {
    Words { text, at: 0, line: 0 }
}

pub(crate) struct Words<'a> {
    text: &'a str,
    at: usize,
    line: u32,
}

impl<'a> Iterator for Words<'a> {
    type Item = Word<'a>;

    fn next(&mut self) -> Option<Word<'a>> {
        loop {
            let byte = *self.text.as_bytes().get(self.at)?;
            if is_word_byte(byte) {
                return Some(self.spaced_word());
            }
            if byte.is_ascii() {
                self.line += u32::from(byte == b'\n');
                self.at += 1;
                continue;
            }
            let letter = self.letter_at(self.at)?;
            if is_unspaced(letter) {
                return Some(self.pair(letter));
            }
            if is_spaced_letter(letter) {
                return Some(self.spaced_word());
            }
            self.at += letter.len_utf8();
        }
    }
}

impl<'a> Words<'a> {
    fn letter_at(&self, at: usize) -> Option<char> {
        self.text[at..].chars().next()
    }

    fn word(&self, range: Range<usize>) -> Word<'a> {
        Word { start: range.start, text: &self.text[range], line: self.line }
    }

    fn spaced_word(&mut self) -> Word<'a> {
        let start = self.at;
        while let Some(&byte) = self.text.as_bytes().get(self.at) {
            if is_word_byte(byte) {
                self.at += 1;
            } else if !byte.is_ascii()
                && let Some(letter) = self.letter_at(self.at).filter(|&it| is_spaced_letter(it))
            {
                self.at += letter.len_utf8();
            } else {
                break;
            }
        }
        self.word(start..self.at)
    }

    /// Overlapping bigrams, so that a word is found wherever it starts. A lone character is one
    /// word.
    fn pair(&mut self, first: char) -> Word<'a> {
        let unspaced_at = |at| self.letter_at(at).filter(|&letter| is_unspaced(letter));
        let start = self.at;
        let middle = start + first.len_utf8();
        let end = middle + unspaced_at(middle).map_or(0, char::len_utf8);
        self.at = if unspaced_at(end).is_some() { middle } else { end };
        self.word(start..end)
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn is_spaced_letter(letter: char) -> bool {
    (letter.is_alphanumeric() || is_combining_mark(letter)) && !is_unspaced(letter)
}

/// Thai, Lao, Burmese, Khmer, kana, Han, and Hangul, which glues particles to its words.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter,
        '\u{0E00}'..='\u{0EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
        | '\u{3041}'..='\u{30FA}' | '\u{30FC}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}'
        | '\u{AC00}'..='\u{D7AF}' | '\u{F900}'..='\u{FAFF}' | '\u{FF66}'..='\u{FF9F}'
        | '\u{20000}'..='\u{323AF}')
}

/// Splits at underscores, and where case or digits change: `parseHTTP2_frame` has the parts
/// `parse`, `HTTP`, `2` and `frame`.
pub fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let mut start = 0;
        let mut previous = None;
        for (at, letter) in piece.char_indices() {
            let rest = &piece[at + letter.len_utf8()..];
            if previous.is_some_and(|previous| starts_part(previous, letter, rest)) {
                parts.push(&piece[start..at]);
                start = at;
            }
            previous = Some(letter);
        }
        parts.push(&piece[start..]);
    }
    parts
}

fn starts_part(previous: char, letter: char, rest: &str) -> bool {
    // One small letter after capitals is a plural or a version, as in `URLs` and `IPv6`.
    let begins_a_word = || rest.chars().take_while(|next| next.is_lowercase()).nth(1).is_some();
    previous.is_ascii_digit() != letter.is_ascii_digit()
        || letter.is_uppercase() && (previous.is_lowercase() || begins_a_word())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> Vec<&str> {
        words(text).map(|word| word.text).collect()
    }

    #[test]
    fn punctuation_only_separates() {
        assert_eq!(texts(r#"foo::bar<T>(a_b, "é") -x*"#), ["foo", "bar", "T", "a_b", "é", "x"]);
    }

    #[test]
    fn text_without_spaces_becomes_overlapping_pairs() {
        assert_eq!(texts("用户登录api。值"), ["用户", "户登", "登录", "api", "值"]);
    }

    #[test]
    fn words_know_their_lines() {
        let lines: Vec<u32> = words("a\r\n\r\nb c\nd").map(|word| word.line).collect();
        assert_eq!(lines, [0, 2, 2, 3]);
    }

    #[test]
    fn identifiers_split_where_a_reader_would() {
        assert_eq!(parts("parseHTTP2_frame"), ["parse", "HTTP", "2", "frame"]);
        assert_eq!(parts("__XMLHttpRequest"), ["XML", "Http", "Request"]);
        assert_eq!(parts("allowedURLs"), ["allowed", "URLs"]);
    }
}
