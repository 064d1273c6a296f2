//! Credentials recognised by their format: private keys, and tokens with an issuer's prefix.

use std::ops::Range;

use memchr::memmem;

use super::{has_letters_and_digits, prefix_while};

/// No token is shorter, so most words are skipped without a table lookup.
const MIN_TOKEN_BYTES: usize = 20;

/// An issuer's prefixes, and the minimum length of its tokens.
const ISSUERS: &[(&[&str], usize)] = &[
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 36), // GitHub
    (&["glpat-", "glrt-", "gldt-", "glptt-"], 25),                  // GitLab
    (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xapp-"], 24),  // Slack
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], 24), // Stripe
    (&["sk-"], 32),                                                 // OpenAI, Anthropic
    (&["AIza", "GOCSPX-"], 35),                                     // Google
    (&["npm_", "pypi-AgE", "rubygems_", "dckr_pat_"], 36),          // Registries
    (&["hf_", "gsk_", "xai-", "pplx-", "r8_"], 37),                 // Model hosts
    (&["shpat_", "shpss_", "shpca_"], 38),                          // Shopify
    (&["dop_v1_", "doo_v1_", "lin_api_", "sntrys_", "glsa_"], 40),  // Other services
    (&["AGE-SECRET-KEY-"], 70),
];

/// Tokens made of parts with dots between them: JSON Web Tokens, SendGrid, Google, Vault.
const DOTTED_PREFIXES: &[&str] = &["eyJ", "SG.", "ya29.", "hvs."];
const MIN_DOTTED_BYTES: usize = 60;

/// Authorization schemes, which precede a token that has no prefix of its own.
const AUTH_SCHEMES: &[&str] = &["Bearer ", "bearer ", "Basic ", "Token "];

pub(super) fn issued_tokens(text: &str, found: &mut Vec<Range<usize>>) {
    let mut start = 0;
    for word in text.as_bytes().split(|byte| !is_token_byte(*byte)) {
        if word.len() >= MIN_TOKEN_BYTES {
            let word = text[start..start + word.len()].trim_end_matches('.');
            if let Some(length) = token_length(&text[..start], word) {
                found.push(start..start + length);
            }
        }
        start += word.len() + 1;
    }
}

fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

fn token_length(before: &str, word: &str) -> Option<usize> {
    let undotted = prefix_while(word, |c| c != '.');
    if is_aws_key_id(undotted) || is_issued(undotted) {
        return Some(undotted.len());
    }
    let is_dotted = word.len() >= MIN_DOTTED_BYTES
        && word.contains('.')
        && DOTTED_PREFIXES.iter().any(|prefix| word.starts_with(prefix));
    let is_introduced = AUTH_SCHEMES.iter().any(|introduction| before.ends_with(introduction))
        || (before.ends_with('/') && is_in_webhook(before));
    ((is_dotted || is_introduced) && looks_random(word)).then_some(word.len())
}

fn is_aws_key_id(word: &str) -> bool {
    word.len() == 20
        && (word.starts_with("AKIA") || word.starts_with("ASIA"))
        && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
}

fn is_issued(word: &str) -> bool {
    ISSUERS.iter().any(|(prefixes, length)| {
        word.len() >= *length
            && prefixes.iter().filter_map(|prefix| word.strip_prefix(prefix)).any(looks_random)
    })
}

/// `hf_hub_download_timeout_in_seconds_v2` has a prefix too, but is made of words.
fn looks_random(word: &str) -> bool {
    word.split(['_', '-', '.']).any(|part| {
        (part.len() >= 12 && has_letters_and_digits(part))
            || (part.len() >= 24 && part.contains(|c: char| c.is_ascii_uppercase()))
    })
}

fn is_in_webhook(before: &str) -> bool {
    const HOSTS: &[&str] = &["hooks.slack.com/", "discord.com/api/webhooks/"];
    let recent = &before[before.floor_char_boundary(before.len().saturating_sub(80))..];
    let url = recent.rsplit(char::is_whitespace).next().unwrap_or(recent);
    HOSTS.iter().any(|host| url.contains(host))
}

/// Finds the encoded lines of each PEM private key, wherever it is quoted or indented.
pub(super) fn private_keys(text: &str, found: &mut Vec<Range<usize>>) {
    const MAX_KEY_BYTES: usize = 16 * 1024;
    const LABEL: &str = "PRIVATE KEY";
    for label in memmem::find_iter(text.as_bytes(), LABEL) {
        let before = text[..label].trim_end_matches(|c: char| c.is_ascii_uppercase() || c == ' ');
        let after = text[label + LABEL.len()..].trim_start_matches(" BLOCK");
        if !text[before.len()..].trim_start().starts_with("BEGIN") || !after.starts_with("---") {
            continue;
        }
        let rest = after.trim_start_matches('-');
        let body = &rest[..rest.floor_char_boundary(MAX_KEY_BYTES)];
        let body = body.split("---").next().unwrap_or(body);
        encoded_lines(body, text.len() - rest.len(), found);
    }
}

/// A key's lines are all long but the last. Code that merely names the label has no such lines.
fn encoded_lines(body: &str, mut start: usize, found: &mut Vec<Range<usize>>) {
    const FULL_LINE: usize = 40;
    let is_encoded = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=');
    let mut follows_full_line = false;
    for run in body.as_bytes().split(|byte| !is_encoded(byte)) {
        if run.len() >= FULL_LINE || (follows_full_line && run.len() >= 4) {
            found.push(start..start + run.len());
            follows_full_line = run.len() >= FULL_LINE;
        }
        start += run.len() + 1;
    }
}
