//! Reads a prompt as words, never as syntax, at a cost that its length hardly moves.

mod intent;
mod vocabulary;

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::intent::Intent;
use crate::words::{self, Terms, Word, words};
use pulse_syntax::output::{Frame, file_mentions};

/// A long prompt is a question with something pasted before or after it, so its ends come first.
const END_BYTES: usize = 4 << 10;
/// What lies beyond this, other than the end, is not read.
const MOST_BYTES: usize = 2 << 20;
const MOST_TERMS: usize = 768;
const HEADLINE_BYTES: usize = 300;
const AREA_BYTES: usize = 30;

#[derive(Debug, Clone, Default)]
pub struct Query {
    pub(crate) terms: Vec<Term>,
    pub(crate) mentions: Vec<Frame>,
    pub(crate) intent: Intent,
    places: FxHashMap<String, usize>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Term {
    pub(crate) text: String,
    pub(crate) count: u32,
    /// How many other terms come before it.
    pub(crate) order: usize,
    /// It stands before the colon of a first line such as "parser: allow tabs".
    pub(crate) is_area: bool,
    /// It is in the first line, which says what the rest is about.
    pub(crate) in_headline: bool,
    /// It was written as code: `join_set`, `JoinSet`, `total()`, or in backticks.
    pub(crate) is_identifier: bool,
    /// It was written as a word of its own, not only inside an identifier or across two words.
    pub(crate) stands_alone: bool,
    /// It is only two neighbouring words run together, as an identifier would have them.
    pub(crate) is_joined: bool,
    /// It is more than small talk.
    pub(crate) is_topical: bool,
}

impl Query {
    /// `stopwords` are left out, on top of the grammar of English.
    pub fn new(text: &str, stopwords: &[String]) -> Self {
        let [head, middle, tail] = ends_and_middle(text.trim());
        let first = head.lines().next().unwrap_or_default();
        let last = tail.lines().next_back().unwrap_or_default();
        let headlines = [first, last].map(|line| &line[..line.floor_char_boundary(HEADLINE_BYTES)]);
        let stopwords: FxHashSet<_> =
            stopwords.iter().flat_map(|word| words::terms(word)).collect();

        let mut query = Self {
            mentions: file_mentions([head, tail, middle].into_iter().flat_map(str::lines)),
            intent: Intent::of(&headlines.join("\n")),
            ..Self::default()
        };
        let is_grammar = |word: &str| vocabulary::is_grammar(word);
        headlines.iter().for_each(|line| query.read(line, true, is_grammar));
        let rest = [&head[headlines[0].len()..], tail];
        rest.iter().for_each(|text| query.read(text, false, is_grammar));
        query.skim(middle);
        if query.terms.is_empty() {
            query.read(headlines[0], true, |_| false);
        }
        query.note_opening(headlines[0]);
        query.retain(|term| !stopwords.contains(&term.text));
        query
    }

    /// Whether it has no word to search for.
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty()
    }

    /// The byte ranges of the words of `text` that it matches.
    pub fn highlights(&self, text: &str) -> Vec<Range<usize>> {
        let matches =
            |word: &Word| Terms::of(word.text).all().any(|term| self.places.contains_key(&term));
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for range in words(text).filter(matches).map(|word| word.range()) {
            match ranges.last_mut().filter(|last| last.end >= range.start) {
                Some(last) => last.end = range.end,
                None => ranges.push(range),
            }
        }
        ranges
    }

    fn read(&mut self, text: &str, in_headline: bool, is_grammar: impl Fn(&str) -> bool) {
        let mut previous: Option<Word> = None;
        for word in words(text) {
            let lower = word.text.to_lowercase();
            let is_code = is_written_as_code(text, &word);
            if is_grammar(&lower) || self.intent.accounts_for(&lower) {
                previous = None;
                continue;
            }
            let Terms { whole, parts } = Terms::of(word.text);
            let is_compound = parts.len() > 1;
            let is_topical =
                is_code || !(vocabulary::is_talk(&lower) || vocabulary::is_grammar(&lower));
            let seen = Term { count: 1, in_headline, is_topical, ..Term::default() };
            self.add(
                whole,
                Term { is_identifier: is_code || is_compound, stands_alone: true, ..seen.clone() },
            );
            for part in parts.into_iter().filter(|part| !vocabulary::is_grammar(part)) {
                self.add(Some(part), seen.clone());
            }
            if let Some(joined) =
                previous.filter(|_| in_headline).and_then(|it| joined(text, &it, &word))
            {
                self.add(Some(joined), Term { is_joined: true, is_topical: false, ..seen });
            }
            previous = Some(word);
        }
    }

    pub(crate) fn headline_has(&self, term: &str) -> bool {
        self.places.get(term).is_some_and(|&place| self.terms[place].in_headline)
    }

    /// Marks the area that opens a first line. A word that is the whole prompt is a name.
    fn note_opening(&mut self, headline: &str) {
        let area = headline.split_once(": ").filter(|(area, _)| area.len() <= AREA_BYTES);
        for term in words::terms(area.map_or("", |(area, _)| area)) {
            if let Some(&place) = self.places.get(&term) {
                self.terms[place].is_area = true;
            }
        }
        if let [only] = self.terms.as_mut_slice() {
            only.is_identifier |= only.is_topical && words(headline).nth(1).is_none();
        }
    }

    /// Takes each new word once. Words with digits are passed over: in a log they are ids.
    fn skim(&mut self, text: &str) {
        let mut seen = FxHashSet::default();
        for word in words(text) {
            if self.terms.len() >= MOST_TERMS {
                break;
            }
            if !word.text.bytes().any(|byte| byte.is_ascii_digit()) && seen.insert(word.text) {
                self.read(word.text, false, vocabulary::is_grammar);
            }
        }
    }

    fn add(&mut self, text: Option<String>, seen: Term) {
        let Some(text) = text else { return };
        if let Some(&place) = self.places.get(&text) {
            let term = &mut self.terms[place];
            term.count += seen.count;
            term.in_headline |= seen.in_headline;
            term.is_identifier |= seen.is_identifier;
            term.stands_alone |= seen.stands_alone;
            term.is_topical |= seen.is_topical;
            term.is_joined &= seen.is_joined;
        } else if self.terms.len() < MOST_TERMS {
            self.places.insert(text.clone(), self.terms.len());
            self.terms.push(Term { text, order: self.terms.len(), ..seen });
        }
    }

    fn retain(&mut self, keep: impl Fn(&Term) -> bool) {
        self.terms.retain(keep);
        self.places =
            self.terms.iter().enumerate().map(|(place, term)| (term.text.clone(), place)).collect();
    }
}

fn ends_and_middle(text: &str) -> [&str; 3] {
    if text.len() <= 2 * END_BYTES {
        return [text, "", ""];
    }
    let (head, rest) = text.split_at(text.floor_char_boundary(END_BYTES));
    let (middle, tail) = rest.split_at(rest.floor_char_boundary(rest.len() - END_BYTES));
    [head, &middle[..middle.floor_char_boundary(MOST_BYTES)], tail]
}

fn is_written_as_code(text: &str, word: &Word) -> bool {
    let (before, after) = (&text[..word.start], &text[word.range().end..]);
    before.ends_with('`')
        || before.ends_with("::")
        || after.starts_with(['`', '('])
        || after.starts_with("::")
}

/// "join set" and "max-age" may be `JoinSet` and `max_age` in the code.
fn joined(text: &str, first: &Word, second: &Word) -> Option<String> {
    let between = text.get(first.range().end..second.start)?;
    matches!(between, " " | "-")
        .then(|| Terms::of(&format!("{}_{}", first.text, second.text)).whole)?
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> Vec<String> {
        Query::new(text, &[])
            .terms
            .into_iter()
            .filter(|term| !term.is_joined)
            .map(|term| term.text)
            .collect()
    }

    #[test]
    fn punctuation_is_never_syntax() {
        assert_eq!(terms(r#"foo::bar<T>(a, "b") -x AND title:y*"#), ["foo", "bar", "titl"]);
        assert!(Query::new("\"", &[]).is_empty());
    }

    #[test]
    fn grammar_is_searched_for_only_when_there_is_nothing_else() {
        assert_eq!(terms("where is the cart"), ["cart"]);
        assert_eq!(terms("Once"), ["onc"]);
    }

    #[test]
    fn a_projects_stopwords_go_in_any_form() {
        assert!(Query::new("Widgets", &["widget".into()]).is_empty());
    }

    #[test]
    fn a_huge_log_keeps_its_question_and_its_one_odd_line() {
        let log: String = (0..15_000).map(|n| format!("INFO request r{n}x served\n")).collect();
        let query =
            Query::new(&format!("{log}ERROR in settleInvoice\n{log}why do refunds fail?"), &[]);
        let term = |text: &str| &query.terms[query.places[text]];
        assert!(term("refund").in_headline);
        assert!(term("settleinvoic").is_identifier);
    }

    #[test]
    fn highlights_cover_whole_words() {
        let line = "let cookieJar = parse(cookies);";
        let marked: Vec<_> =
            Query::new("cookie", &[]).highlights(line).into_iter().map(|at| &line[at]).collect();
        assert_eq!(marked, ["cookieJar", "cookies"]);
    }
}
