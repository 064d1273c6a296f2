//! Feeds terms to tantivy, with the line as the position.

use std::cell::Cell;
use std::mem;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::split::Words;
use super::{MAX_WORD_BYTES, Terms, term, words};
use crate::ids::content_hash;

/// Bounds the cache at a few megabytes a thread.
const MAX_CACHED_WORDS: usize = 100_000;

thread_local! {
    /// tantivy has a tokenizer for each field, and a file's names and path repeat words of its text.
    static CACHE: Cell<Cache> = Cell::default();
}

#[derive(Clone, Default)]
pub(crate) struct LineTokenizer {
    token: Token,
}

/// Code repeats its words, so each is split and stemmed only once.
#[derive(Default)]
struct Cache {
    /// By the word's hash, which saves fetching a stored word to compare with.
    cached: FxHashMap<u64, Range<u32>>,
    /// New identifiers are mostly made of old parts.
    parts: FxHashMap<u64, Option<String>>,
    /// The terms of the cached words, each followed by a space.
    terms: String,
}

impl Cache {
    fn terms_of(&mut self, word: &str) -> Range<u32> {
        let hash = content_hash(word.as_bytes());
        if let Some(known) = self.cached.get(&hash) {
            return known.clone();
        }
        if self.cached.len() == MAX_CACHED_WORDS {
            self.cached.clear();
            self.parts.clear();
            self.terms.clear();
        }
        let start = self.terms.len() as u32;
        let part_term = |part: &str| {
            self.parts.entry(content_hash(part.as_bytes())).or_insert_with(|| term(part)).clone()
        };
        for term in Terms::with(word, part_term).all() {
            self.terms.push_str(&term);
            self.terms.push(' ');
        }
        let range = start..self.terms.len() as u32;
        self.cached.insert(hash, range.clone());
        range
    }
}

impl Tokenizer for LineTokenizer {
    type TokenStream<'a> = LineTokens<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> LineTokens<'a> {
        LineTokens {
            token: &mut self.token,
            cache: CACHE.take(),
            words: words(text),
            pending: 0..0,
        }
    }
}

pub(crate) struct LineTokens<'a> {
    token: &'a mut Token,
    /// The thread's, until the text is done.
    cache: Cache,
    words: Words<'a>,
    /// The terms of the current word that are still to come.
    pending: Range<u32>,
}

impl TokenStream for LineTokens<'_> {
    fn advance(&mut self) -> bool {
        while self.pending.is_empty() {
            let Some(word) = self.words.next() else { return false };
            if (2..=MAX_WORD_BYTES).contains(&word.text.len()) {
                self.pending = self.cache.terms_of(word.text);
                self.token.position = word.line as usize;
            }
        }
        let rest = &self.cache.terms[self.pending.start as usize..];
        let length = rest.bytes().take_while(|&byte| byte != b' ').count();
        self.token.text.clear();
        self.token.text.push_str(&rest[..length]);
        self.pending.start += length as u32 + 1;
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}

impl Drop for LineTokens<'_> {
    fn drop(&mut self) {
        CACHE.set(mem::take(&mut self.cache));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn files_and_queries_get_the_same_terms(text in "(\\PC|[a-cA-C_0-9 \n]){0,60}") {
            let mut indexed = Vec::new();
            LineTokenizer::default().token_stream(&text).process(&mut |token| indexed.push(token.text.clone()));
            prop_assert_eq!(indexed, crate::words::terms(&text).collect::<Vec<_>>());
        }
    }
}
