//! Whether a prompt asks for tests, docs, configuration or examples rather than for the code.
//!
//! Only a request counts. "The test for login" asks for a test, while "fix the hang seen in tests"
//! and "handle the config flag" are still about the code.

use crate::role::Role;
use crate::words::words;

/// A phrase that asks for a role: a word of the first list, at most this many other words, and then
/// a word of the second list.
struct Cue(Role, &'static str, usize, &'static str);

const CUES: &[Cue] = &[
    Cue(
        Role::Test,
        TESTS,
        0,
        "for of covers cover covering checks check verifies verify exercises exercise exercising",
    ),
    Cue(Role::Test, "where which what find show list write add", 3, TESTS),
    Cue(Role::Test, "where how is are", 8, "tested"),
    Cue(
        Role::Doc,
        DOCS,
        0,
        "say says for on about of explain explains describe describes mention mentions page section",
    ),
    Cue(Role::Doc, "where which what find show read check update according", 3, DOCS),
    Cue(Role::Doc, "where how is are", 8, "documented"),
    Cue(Role::History, "which what when find show check update in", 3, "changelog"),
    Cue(Role::History, "release", 0, "notes"),
    Cue(Role::History, "changelog", 0, "say says entry for"),
    Cue(Role::Config, CONFIG, 0, "sets set defines controls enables pins"),
    Cue(Role::Config, "which what", 1, CONFIG),
    Cue(Role::Config, "where", 8, "configured pinned"),
    Cue(Role::Config, "where find show", 4, "dockerfile makefile yaml yml toml workflow"),
    Cue(Role::Config, "ci", 0, "config configuration job workflow pipeline"),
    Cue(Role::Example, "example examples sample demo", 0, "of for that showing shows using"),
    Cue(Role::Example, "where which find show", 3, "example examples benchmark benchmarks"),
];

const TESTS: &str = "test tests spec specs";
const DOCS: &str = "docs doc documentation readme guide manual tutorial runbook adr";
const CONFIG: &str = "config configs configuration setting settings yaml yml toml manifest workflow dockerfile makefile";

#[derive(Debug, Clone, Default)]
pub(crate) struct Intent {
    roles: Vec<Role>,
}

impl Intent {
    pub(super) fn of(headline: &str) -> Self {
        let words: Vec<_> = words(headline).map(|word| word.text.to_lowercase()).collect();
        Self { roles: CUES.iter().filter(|cue| cue.is_in(&words)).map(|cue| cue.0).collect() }
    }

    pub(crate) fn asks_for(&self, role: Role) -> bool {
        self.roles.contains(&role)
    }

    /// Whether `word` only says which kind of file is wanted.
    pub(super) fn is_cue_word(&self, word: &str) -> bool {
        (self.asks_for(Role::Test) && (list_contains(TESTS, word) || word == "tested"))
            || (self.asks_for(Role::Doc)
                && list_contains("docs doc documentation documented say says", word))
            || (self.asks_for(Role::Config)
                && list_contains("config configuration configured sets", word))
    }
}

impl Cue {
    fn is_in(&self, words: &[String]) -> bool {
        let Self(_, first, gap, second) = *self;
        let starts = (0..words.len()).filter(|&at| list_contains(first, &words[at]));
        starts
            .flat_map(|at| words[at + 1..].iter().take(gap + 1))
            .any(|word| list_contains(second, word))
    }
}

fn list_contains(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    fn asked(prompt: &str) -> Vec<Role> {
        Role::VARIANTS.iter().copied().filter(|&role| Intent::of(prompt).asks_for(role)).collect()
    }

    #[test]
    fn requests_name_their_kind_of_file() {
        assert_eq!(asked("where is the test for token refresh?"), [Role::Test]);
        assert_eq!(asked("What do the docs say about retries"), [Role::Doc]);
        assert_eq!(asked("which config sets the pool size"), [Role::Config]);
    }

    #[test]
    fn a_passing_mention_asks_for_nothing() {
        for prompt in [
            "fix the hang seen in tests",
            "reload the config on SIGHUP",
            "doc comments are lost",
            "wrong path to test file",
        ] {
            assert_eq!(asked(prompt), [], "{prompt}");
        }
    }
}
