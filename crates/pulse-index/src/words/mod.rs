//! From text to terms, the same way for files and for queries.
//!
//! An identifier is indexed whole and in parts, case-folded, without accents and stemmed, so
//! `JoinSet`, `join_set` and "join sets" all match. A term's position is its line, which lets a
//! search find the best chunk and lines without reading any text.

mod split;
mod tokenizer;

use frostem::{Algorithm, Stemmer};
use tantivy::tokenizer::{TokenStream, Tokenizer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub use self::split::parts;
pub(crate) use self::split::{Word, is_unspaced, words};
pub(crate) use self::tokenizer::LineTokenizer;

/// Anything longer is data, not a name.
const MAX_WORD_BYTES: usize = 80;

/// The terms of one word.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Terms {
    pub(crate) whole: Option<String>,
    /// Empty unless the word has several parts.
    pub(crate) parts: Vec<String>,
}

impl Terms {
    pub(crate) fn of(word: &str) -> Self {
        Self::with(word, term)
    }

    /// `part_term` must agree with [`term`], and may remember its results.
    fn with(word: &str, part_term: impl FnMut(&str) -> Option<String>) -> Self {
        if word.len() > MAX_WORD_BYTES || is_numeric_noise(word) {
            return Self::default();
        }
        match parts(word).as_slice() {
            [] => Self::default(),
            [only] => Self { whole: term(only), parts: Vec::new() },
            several => {
                let parts =
                    several.iter().copied().filter(|it| !is_number(it)).filter_map(part_term);
                Self { whole: term(&several.concat()), parts: parts.collect() }
            }
        }
    }

    pub(crate) fn all(self) -> impl Iterator<Item = String> {
        self.whole.into_iter().chain(self.parts)
    }
}

/// Every term of `text`, in order.
pub fn terms(text: &str) -> impl Iterator<Item = String> {
    words(text).flat_map(|word| Terms::of(word.text).all())
}

/// Like [`terms`], with a space after each, and quick for a whole file.
pub(crate) fn spaced_terms(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    let mut tokenizer = LineTokenizer::default();
    tokenizer.token_stream(text).process(&mut |token| spaced.extend([token.text.as_str(), " "]));
    spaced
}

/// The term that `rate-limiter` shares with `RateLimiter` and "rate limiter".
pub fn as_one_term(name: &str) -> Option<String> {
    term(&name.replace(|letter: char| !letter.is_alphanumeric(), ""))
}

fn term(part: &str) -> Option<String> {
    if part.starts_with(is_unspaced) {
        return Some(part.to_owned());
    }
    let folded = fold(part);
    folded.chars().nth(1)?;
    Some(Stemmer::new(Algorithm::English).stem(&folded).into_owned())
}

fn fold(part: &str) -> String {
    if part.is_ascii() {
        return part.to_ascii_lowercase();
    }
    // Upper-casing first makes `ß` match `SS`, and a final sigma match any other.
    let bare = part.nfkd().filter(|&letter| letter.is_alphanumeric() && !is_combining_mark(letter));
    bare.flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// Most numbers bloat the dictionary and are never searched for; status and error codes are kept.
fn is_numeric_noise(word: &str) -> bool {
    word.starts_with("0x") || is_number(word) && !(3..=6).contains(&word.len())
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn all(text: &str) -> Vec<String> {
        terms(text).collect()
    }

    #[test]
    fn spellings_of_one_name_give_the_same_terms() {
        assert_eq!(all("JoinSet"), ["joinset", "join", "set"]);
        assert_eq!(all("JOIN_SETS"), all("JoinSet"));
    }

    #[test]
    fn case_and_accents_are_ignored() {
        assert_eq!(all("ПРИВЕТ Straße CAFÉ"), all("привет STRASSE cafe\u{301}"));
    }

    #[test]
    fn codes_are_kept_and_other_numbers_are_not() {
        assert_eq!(all("404 7 0xff00 1700000000 sha256"), ["404", "sha256", "sha"]);
    }
}
