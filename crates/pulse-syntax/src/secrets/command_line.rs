//! Credentials as people type them on a command line.
//!
//! In source, a short value beside a word such as `token` is usually a name, so `mask_secrets`
//! leaves it. On a command line it is the credential itself.

use std::ops::Range;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

use super::{MASK, mask_secrets};

const NAME: &str = "(?:pass(?:word|wd|phrase)?|secret|token|(?:api|access|secret|private)[-_]?key)";
const VALUE: &str =
    r#"(?:'(?<single>[^']+)'|"(?<double>[^"$][^"]*)"|(?<bare>[^-\s'"$&;|][^\s'"&;|]*))"#;
const NAME_KEYWORDS: &[&str] = &["pass", "secret", "token", "key"];

/// Patterns for what precedes a credential. Each is compiled only if the line has one of its keywords.
const PREFIXES: &[(&[&str], &str)] = &[
    // --password=x, PGPASSWORD=x, ?token=x, --token x, set api_key x, "X-Api-Key: x"
    (NAME_KEYWORDS, "NAME=|--[a-z-]*NAME +|set [a-z_.]*NAME +|[a-z]-NAME: *"),
    (&["authorization"], "authorization: *(?:[a-z]+ +)?"),
    (&["curl"], "curl .*?(?:-u|--user)[ =]*['\"]?[^ :]+:"),
    (&["mysql", "mariadb"], "(?:mysql|mariadb)[a-z-]* (?:.*? )?(?-i:-p)"),
    (&["sshpass", " login "], "(?:sshpass| login) (?:.*? )??(?-i:-p) *"),
    (&["redis-cli"], "redis-cli (?:.*? )?-a +"),
];
/// A shorter value would match innocent text in the output.
const MIN_ECHO_BYTES: usize = 6;

/// The credentials in one command line.
pub struct Credentials<'a> {
    line: &'a str,
    ranges: Vec<Range<usize>>,
}

impl<'a> Credentials<'a> {
    pub fn of(line: &'a str) -> Self {
        static COMPILED: [OnceLock<Regex>; PREFIXES.len()] =
            [const { OnceLock::new() }; PREFIXES.len()];
        let lowercase = line.to_lowercase();
        let mut ranges = Vec::new();
        for ((keywords, prefix), compiled) in PREFIXES.iter().zip(&COMPILED) {
            if keywords.iter().any(|keyword| lowercase.contains(keyword)) {
                let found = compiled.get_or_init(|| compile(prefix)).captures_iter(line);
                ranges.extend(
                    found.filter_map(|groups| Some(groups.iter().flatten().last()?.range())),
                );
            }
        }
        ranges.sort_by_key(|range| range.start);
        Self { line, ranges }
    }

    pub fn masked_line(&self) -> String {
        let (mut masked, mut copied) = (String::new(), 0);
        for range in &self.ranges {
            if range.start >= copied {
                masked.extend([&self.line[copied..range.start], MASK]);
            }
            copied = copied.max(range.end);
        }
        mask_secrets(&(masked + &self.line[copied..])).into_owned()
    }

    /// Programs echo their arguments, especially when they fail.
    pub fn mask_echoes(&self, output: String) -> String {
        let values = self.ranges.iter().map(|range| &self.line[range.clone()]);
        let values = values.filter(|value| value.len() >= MIN_ECHO_BYTES);
        values.fold(output, |output, value| output.replace(value, MASK))
    }
}

fn compile(prefix: &str) -> Regex {
    let pattern = format!("(?:{}){VALUE}", prefix.replace("NAME", NAME));
    RegexBuilder::new(&pattern).case_insensitive(true).build().expect("the prefixes are valid")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_credentials_are_masked() {
        for shape in [
            "deploy --password # --force",
            "deploy --api-key=#",
            "deploy --client-secret '#' now",
            "PGPASSWORD=# psql",
            "export GH_TOKEN=\"#\"; make",
            "curl 'https://shop.example/?access_token=#&page=2'",
            "curl -H 'Authorization: Bearer #' shop.example",
            "curl -H \"X-Api-Key: #\" shop.example",
            "curl -s -u admin:# shop.example",
            "mysql -P3306 -uroot -p# shop",
            "sshpass -p # ssh -p 22 shop",
            "docker login -u me -p #",
            "redis-cli -a # ping",
            "aws configure set aws_secret_access_key #",
        ] {
            let line = shape.replace('#', "hunter");
            assert_eq!(Credentials::of(&line).masked_line(), shape.replace('#', MASK));
        }
    }

    #[test]
    fn ordinary_commands_are_left_alone() {
        for line in [
            "pytest tests/test_token.py -k refresh",
            "cargo test refresh_token --release",
            "llm --max-tokens 100 hello",
            "docker login --password-stdin shop.example",
            "mysql -p shop",
            "TOKEN=$SAVED deploy --token \"$SAVED\"",
            "git commit -m 'Make the password reset pass'",
        ] {
            assert_eq!(Credentials::of(line).masked_line(), line);
        }
    }

    #[test]
    fn a_credential_is_masked_where_the_output_repeats_it() {
        let output =
            Credentials::of("deploy --token swordfish").mask_echoes("bad: swordfish".into());
        assert_eq!(output, "bad: [masked]");
    }
}
