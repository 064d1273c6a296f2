//! Credentials recognised by their context: assigned to a name such as `password`, or in a URL.

use std::ops::Range;

use super::{has_letters_and_digits, prefix_while};

const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "pwd", "_pass"];
const KEY_NAMES: &[&str] = &["secret", "token", "credential", "credentials", "_auth", "key_base"];
/// `key` alone is too common; these words before it make it a credential.
const KEY_QUALIFIERS: &[&str] = &[
    "access",
    "account",
    "api",
    "app",
    "auth",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "signing",
];
const PLACEHOLDER_WORDS: &[&str] =
    &["changeme", "example", "placeholder", "redacted", "your_", "your-", "xxxx", "****", "..."];

#[derive(Clone, Copy, PartialEq)]
enum Credential {
    Password,
    Key,
}

pub(super) fn values(text: &str, found: &mut Vec<Range<usize>>) {
    let mut done = 0;
    for sign in memchr::memchr3_iter(b'=', b':', b'>', text.as_bytes()) {
        if sign < done {
            continue;
        }
        let secret = match text[sign..].starts_with("://") {
            true => url_password(text, sign + "://".len()),
            false => named_value(text, sign),
        };
        if let Some(secret) = secret {
            done = secret.end;
            found.push(secret);
        }
    }
}

/// The `password` of `scheme://user:password@host`.
fn url_password(text: &str, start: usize) -> Option<Range<usize>> {
    let authority =
        prefix_while(&text[start..], |c| !c.is_whitespace() && !"/\"'`<>\\".contains(c));
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    let is_stand_in = is_placeholder(password)
        || ["pass", "password", "passwd", "pwd"].contains(&password.to_lowercase().as_str());
    let start = start + user.len() + 1;
    (!is_stand_in).then_some(start..start + password.len())
}

/// The value of `name = "value"`, `"name": "value"`, `NAME=value` or `<name>value<`.
fn named_value(text: &str, sign: usize) -> Option<Range<usize>> {
    let credential = credential_named(name_ending(&text[..sign]))?;
    let operator = prefix_while(&text[sign..], |c| "=:>".contains(c));
    if !matches!(operator, "=" | ":" | ":=" | "=>" | ">") {
        return None;
    }
    let rest = skip_type(text[sign + operator.len()..].trim_start_matches([' ', '\t']), operator);
    let (rest, value) = match quoted(rest) {
        Some(quoted) => quoted,
        None => (rest, unquoted(&text[..sign], operator, rest)?),
    };
    let start = text.len() - rest.len();
    is_credential(value, credential).then_some(start..start + value.len())
}

fn name_ending(before: &str) -> &[u8] {
    let before = before.trim_end_matches([' ', '\t']).trim_end_matches([']', '"', '\'', '\\']);
    before.as_bytes()
}

fn credential_named(name: &[u8]) -> Option<Credential> {
    let ends_with_any =
        |name: &[u8], words: &[&str]| words.iter().any(|word| strip_word(name, word).is_some());
    if let Some(qualified) = strip_word(name, "key") {
        let qualifier = qualified.strip_suffix(b"_").or(qualified.strip_suffix(b"-"));
        return ends_with_any(qualifier.unwrap_or(qualified), KEY_QUALIFIERS)
            .then_some(Credential::Key);
    }
    if ends_with_any(name, PASSWORD_NAMES) {
        return Some(Credential::Password);
    }
    ends_with_any(name, KEY_NAMES).then_some(Credential::Key)
}

fn strip_word<'a>(name: &'a [u8], word: &str) -> Option<&'a [u8]> {
    let (rest, end) = name.split_at(name.len().checked_sub(word.len())?);
    end.eq_ignore_ascii_case(word.as_bytes()).then_some(rest)
}

/// Steps over the `&str = ` of `API_KEY: &str = "…"`.
fn skip_type<'a>(rest: &'a str, operator: &str) -> &'a str {
    let annotation = prefix_while(rest, |c| c.is_ascii_alphabetic() || " &'[]|?".contains(c));
    match rest[annotation.len()..].strip_prefix("= ") {
        Some(value) if operator == ":" => value,
        _ => rest,
    }
}

/// What follows an opening quote, and the part of it up to the closing one.
fn quoted(rest: &str) -> Option<(&str, &str)> {
    let rest = rest.strip_prefix(['\\', 'b', 'r', '@']).unwrap_or(rest);
    let quote = rest.chars().next().filter(|c| "\"'`".contains(*c))?;
    let inside = &rest[1..];
    Some((inside, prefix_while(inside, |c| c != quote && c != '\n' && c != '\\')))
}

/// A bare value, as in YAML, a shell or a connection string. In code it would be an expression.
fn unquoted<'a>(before: &str, operator: &str, rest: &'a str) -> Option<&'a str> {
    let value = prefix_while(rest, |c| !c.is_whitespace() && !"\"'`;&,<\\".contains(c));
    let after = rest[value.len()..].trim_start_matches([' ', '\t']);
    let ends_line = after.is_empty() || after.starts_with(['\r', '\n', '#']);
    let is_placed_as_data = match operator {
        ">" => after.starts_with("</"),
        "=" if !before.ends_with([' ', '\t']) => !after.starts_with(','),
        _ => ends_line,
    };
    (is_placed_as_data && !is_expression(value)).then_some(value)
}

fn is_expression(value: &str) -> bool {
    let is_name = |part: &str| {
        let mut digit_runs =
            part.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
        part.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && digit_runs.nth(1).is_none()
    };
    let is_type = |name: &str| {
        let after_digits = name.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or(name);
        name.starts_with(char::is_uppercase) && after_digits.starts_with(char::is_uppercase)
    };
    value.contains(['(', ')', '[', ']', '{', '}'])
        || value.contains("->")
        || value.contains("::")
        || value.starts_with(['*', '@', '!', ':'])
        || value.starts_with("0x")
        || !has_letters_and_digits(value)
        || (value.split('.').all(is_name) && (value.contains(['.', '_']) || is_type(value)))
}

fn is_credential(value: &str, credential: Credential) -> bool {
    let shortest = if credential == Credential::Password { 6 } else { 12 };
    if value.len() < shortest || value.contains(char::is_whitespace) || is_placeholder(value) {
        return false;
    }
    let is_location = value.contains("://") || value.starts_with(['/', '.', '~']);
    let is_unbroken = value.len() >= 20 && value.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let has_symbol = value.trim_start_matches(['#', '@']).contains(['!', '@', '#', '^', '&']);
    !is_location
        && (has_letters_and_digits(value)
            || is_unbroken
            || (credential == Credential::Password && has_symbol))
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    value.is_empty()
        || value.starts_with(['$', '%', '<', '[', '{', '*'])
        || ["${", "{{", "#{", "%(", "%s"].iter().any(|slot| value.contains(slot))
        || PLACEHOLDER_WORDS.iter().any(|word| lower.contains(word))
}
