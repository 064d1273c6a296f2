//! What an explicit search asks for, and the checks on it.

use pulse_base::{Error, Result};
use pulse_index::{Category, Filter, Query, SearchOptions};
use pulse_syntax::Language;
use regex::{Regex, RegexBuilder};

use crate::{Budget, OnProgress};

const DEFAULT_HITS: usize = 10;
const DEFAULT_MATCHING_LINES: usize = 200;
const MAX_LIMIT: usize = 1_000;
const MAX_QUERY_BYTES: usize = 16 << 20;
const MAX_PATTERN_BYTES: usize = 16 << 10;

#[derive(Clone, Default)]
pub struct SearchRequest<'a> {
    /// The most hits, or in an exact search the most matching lines.
    pub limit: Option<usize>,
    /// Only the best hit of each file.
    pub files: bool,
    pub only_repo: Option<String>,
    /// A folder, a file or a `.gitignore` pattern, from the root of a repository.
    pub path: Option<String>,
    pub component: Option<String>,
    pub language: Option<String>,
    pub kind: Option<Category>,
    /// List every line that contains the query, instead of ranking.
    pub exact: bool,
    /// Like `exact`, with the query as a regular expression.
    pub regex: bool,
    /// Return whole declarations instead of excerpts, as far as they fit in this.
    pub budget: Option<Budget>,
    /// Match words only, without the embedding model.
    pub lexical: bool,
    /// Give each hit the signals that make up its score.
    pub explain: bool,
    /// If set, the search waits for a first index to be built, and reports its progress here.
    pub progress: Option<OnProgress<'a>>,
}

/// The text of a search, as its request says to read it.
pub(crate) enum Question<'a> {
    Ranked(Query),
    /// The text, and a pattern that matches only that.
    Literal(&'a str, Regex),
    Pattern(Regex),
}

impl SearchRequest<'_> {
    pub fn is_exact(&self) -> bool {
        self.exact || self.regex
    }

    pub(crate) fn limit(&self) -> usize {
        self.limit.unwrap_or(if self.is_exact() { DEFAULT_MATCHING_LINES } else { DEFAULT_HITS })
    }

    /// Checks the whole request, so that a bad one is refused before anything is indexed.
    pub(crate) fn parse<'t>(&self, text: &'t str, stopwords: &[String]) -> Result<Question<'t>> {
        if !(1..=MAX_LIMIT).contains(&self.limit()) {
            return Err(Error::invalid("limit", format!("the limit is {}", self.limit()))
                .hint(format!("ask for 1 to {MAX_LIMIT} results")));
        }
        check_text("query", text)?;
        self.filter()?;
        Ok(match (self.regex, self.exact) {
            (true, _) => Question::Pattern(self.pattern(text)?),
            (false, true) => Question::Literal(text, self.pattern(text)?),
            (false, false) => Question::Ranked(Query::new(text, stopwords)),
        })
    }

    /// Leaves out the repository and the component, which only a project can look up.
    pub(crate) fn applied_to(&self, options: SearchOptions) -> Result<SearchOptions> {
        Ok(SearchOptions {
            limit: self.limit(),
            one_per_file: self.files,
            filter: self.filter()?,
            ..options
        })
    }

    fn filter(&self) -> Result<Filter> {
        let language = self.language.as_deref().map(|name| {
            Language::named(name.trim().trim_start_matches('.')).ok_or_else(|| {
                Error::invalid("language", format!("there is no language called {name:?}"))
                    .hint("give a name or a file ending, such as TypeScript or ts")
            })
        });
        let path = self.path.as_deref().map(str::trim).filter(|it| !["", ".", "./"].contains(it));
        // In a `.gitignore` pattern, a leading slash means what `./` does in a shell.
        let pattern =
            path.map(|path| path.strip_prefix("./").map_or(path.to_owned(), |it| format!("/{it}")));
        Ok(Filter { folder: None, pattern, language: language.transpose()?, category: self.kind })
    }

    fn pattern(&self, text: &str) -> Result<Regex> {
        if text.len() > MAX_PATTERN_BYTES {
            return Err(Error::invalid(
                "query",
                format!("an exact query is limited to {} KiB", MAX_PATTERN_BYTES >> 10),
            )
            .hint("pass one distinctive line of it"));
        }
        let text = text.trim_end_matches(['\r', '\n']);
        let source = if self.regex { text.to_owned() } else { regex::escape(text) };
        let pattern = RegexBuilder::new(&source).multi_line(true).crlf(true).build();
        pattern.map_err(|cause| {
            let cause = cause.to_string();
            let cause = cause.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::invalid("query", format!("the query is not a regular expression: {cause}"))
                .hint("put a backslash before a special character, or search for the exact text")
        })
    }

    pub(super) fn is_filtered(&self) -> bool {
        self.kind.is_some()
            || [&self.path, &self.component, &self.language].iter().any(|it| it.is_some())
    }
}

/// `field` is "query" or "prompt".
pub(crate) fn check_text(field: &str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::invalid(field, format!("the {field} is empty"))
            .hint("give some words, an identifier or an error message"));
    }
    if text.len() > MAX_QUERY_BYTES {
        return Err(Error::invalid(
            field,
            format!("the {field} is over {} MiB", MAX_QUERY_BYTES >> 20),
        )
        .hint("pass only the part that matters"));
    }
    Ok(())
}
