//! Credentials as people type them on a command line.
//!
//! In source, a short value beside a word such as `token` is usually a name, so `pulse_syntax`
//! leaves it. On a command line it is the credential itself.

use std::ops::Range;
use std::sync::OnceLock;

use pulse_syntax::{MASK, mask_secrets};
use regex::{Regex, RegexBuilder};

const NAME: &str = "(?:pass(?:word|wd|phrase)?|secret|token|(?:api|access|secret|private)[-_]?key)";
const VALUE: &str =
    r#"(?:'(?<single>[^']+)'|"(?<double>[^"$][^"]*)"|(?<bare>[^-\s'"$&;|][^\s'"&;|]*))"#;
const NAME_SIGNS: &[&str] = &["pass", "secret", "token", "key"];

/// What comes before a credential, and signs without one of which it need not even be compiled.
const LEADS: &[(&[&str], &str)] = &[
    // --password=x, PGPASSWORD=x, ?token=x, --token x, set api_key x, "X-Api-Key: x"
    (NAME_SIGNS, "NAME=|--[a-z-]*NAME +|set [a-z_.]*NAME +|[a-z]-NAME: *"),
    (&["authorization"], "authorization: *(?:[a-z]+ +)?"),
    (&["curl"], "curl .*?(?:-u|--user)[ =]*['\"]?[^ :]+:"),
    (&["mysql", "mariadb"], "(?:mysql|mariadb)[a-z-]* (?:.*? )?(?-i:-p)"),
    (&["sshpass", " login "], "(?:sshpass| login) (?:.*? )??(?-i:-p) *"),
    (&["redis-cli"], "redis-cli (?:.*? )?-a +"),
];
/// A shorter value would match innocent text in the output.
const SHORTEST_ECHO: usize = 6;

/// The credentials in one command line.
pub(crate) struct Credentials<'a> {
    line: &'a str,
    places: Vec<Range<usize>>,
}

impl<'a> Credentials<'a> {
    pub(crate) fn of(line: &'a str) -> Self {
        static COMPILED: [OnceLock<Regex>; LEADS.len()] = [const { OnceLock::new() }; LEADS.len()];
        let lowercase = line.to_lowercase();
        let mut places = Vec::new();
        for ((signs, lead), compiled) in LEADS.iter().zip(&COMPILED) {
            if signs.iter().any(|sign| lowercase.contains(sign)) {
                let found = compiled.get_or_init(|| compile(lead)).captures_iter(line);
                places.extend(
                    found.filter_map(|groups| Some(groups.iter().flatten().last()?.range())),
                );
            }
        }
        places.sort_by_key(|place| place.start);
        Self { line, places }
    }

    pub(crate) fn masked_line(&self) -> String {
        let (mut masked, mut copied) = (String::new(), 0);
        for place in &self.places {
            if place.start >= copied {
                masked.extend([&self.line[copied..place.start], MASK]);
            }
            copied = copied.max(place.end);
        }
        mask_secrets(&(masked + &self.line[copied..])).into_owned()
    }

    /// Programs echo their arguments, most of all when they fail.
    pub(crate) fn mask_echoes(&self, output: String) -> String {
        let values = self.places.iter().map(|place| &self.line[place.clone()]);
        let values = values.filter(|value| value.len() >= SHORTEST_ECHO);
        values.fold(output, |output, value| output.replace(value, MASK))
    }
}

fn compile(lead: &str) -> Regex {
    let pattern = format!("(?:{}){VALUE}", lead.replace("NAME", NAME));
    RegexBuilder::new(&pattern).case_insensitive(true).build().expect("the leads are valid")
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
