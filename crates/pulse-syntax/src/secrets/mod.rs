//! Credentials: files that are nothing else, and those that sit inside ordinary text.
//!
//! Each finder is one pass over the bytes with nothing to compile first, so a hook can afford
//! them, and so can a repository of a gigabyte.

mod assigned;
mod command_line;
mod files;
mod shaped;

use std::borrow::Cow;

pub use command_line::Credentials;
pub use files::is_secret_file;

/// What stands where a credential stood.
pub const MASK: &str = "[masked]";

/// Replaces keys, tokens and passwords with [`MASK`]. Every line keeps its number.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    let mut secrets = Vec::new();
    shaped::private_keys(text, &mut secrets);
    shaped::tokens(text, &mut secrets);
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
fn run_of(text: &str, keep: impl Fn(char) -> bool) -> &str {
    const LONGEST: usize = 4096;
    let text = &text[..text.floor_char_boundary(LONGEST)];
    &text[..text.find(|c| !keep(c)).unwrap_or(text.len())]
}

fn has_letters_and_digits(value: &str) -> bool {
    value.bytes().any(|b| b.is_ascii_digit()) && value.bytes().any(|b| b.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests;
