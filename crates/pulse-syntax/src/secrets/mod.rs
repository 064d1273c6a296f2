//! Finds and masks credentials in text, and recognises files that hold nothing else.
//!
//! Each detector for file content is one pass over the bytes with no regex to compile, so it is
//! fast enough for a hook and for a repository of a gigabyte.

mod assigned;
mod command_line;
mod files;
mod tokens;

use std::borrow::Cow;

pub use command_line::Credentials;
pub use files::is_secret_file;

/// The replacement for a credential.
pub const MASK: &str = "[masked]";

/// Replaces keys, tokens and passwords with [`MASK`]. Every line keeps its number.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    let mut secrets = Vec::new();
    tokens::private_keys(text, &mut secrets);
    tokens::issued_tokens(text, &mut secrets);
    assigned::values(text, &mut secrets);
    if secrets.is_empty() {
        return Cow::Borrowed(text);
    }

    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::with_capacity(text.len());
    let mut copied = 0;
    for secret in secrets {
        if secret.start >= copied {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
        }
        copied = copied.max(secret.end);
    }
    masked.push_str(&text[copied..]);
    Cow::Owned(masked)
}

/// The longest prefix of `text` whose characters all pass `keep`, up to a size that no
/// credential reaches. The bound keeps every finder linear.
fn prefix_while(text: &str, keep: impl Fn(char) -> bool) -> &str {
    const MAX_CREDENTIAL_BYTES: usize = 4096;
    let text = &text[..text.floor_char_boundary(MAX_CREDENTIAL_BYTES)];
    &text[..text.find(|c| !keep(c)).unwrap_or(text.len())]
}

fn has_letters_and_digits(value: &str) -> bool {
    value.bytes().any(|b| b.is_ascii_digit()) && value.bytes().any(|b| b.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests;
