//! Turns what a command wrote to a terminal into text fit to store.

use itertools::Itertools;

/// How much of a command's output is read, from its end.
pub const OUTPUT_READ: usize = 256 * 1024;
/// How much of it is stored.
pub(crate) const MAX_STORED_OUTPUT_BYTES: usize = 16 * 1024;

/// `raw` as a person saw it: no colours, no overwritten progress lines, and no secrets.
pub(crate) fn clean(raw: &str) -> String {
    let as_shown = |line: &str| {
        let last_drawn = line.rsplit('\r').find(|part| !part.is_empty()).unwrap_or_default();
        // The stripper drops tabs with the other controls, and Go indents its frames with them.
        last_drawn.split('\t').map(strip_ansi_escapes::strip_str).join("\t").trim_end().to_owned()
    };
    let text = tail(raw, OUTPUT_READ).lines().map(as_shown).join("\n");
    pulse_syntax::mask_secrets(text.trim_matches('\n')).into_owned()
}

/// The last whole lines of `text` that fit in `bytes`, or the end of its last line.
pub fn tail(text: &str, bytes: usize) -> &str {
    if text.len() <= bytes {
        return text;
    }
    let start = text.ceil_char_boundary(text.len() - bytes);
    let end = &text[start..];
    match end.split_once('\n') {
        Some((_, rest)) if !text[..start].ends_with('\n') && !rest.is_empty() => rest,
        _ => end,
    }
}

/// Removes from `summary` what varies between runs of one failure: numbers, addresses and paths.
/// Quoted values go too if `has_place`, since the file and symbol then identify the failure.
pub(crate) fn gist(summary: &str, has_place: bool) -> String {
    let pieces = summary.split(['\'', '"', '`']).step_by(if has_place { 2 } else { 1 });
    let words = pieces.flat_map(str::split_whitespace);
    let varies = |word: &&str| word.contains(|c: char| c.is_ascii_digit() || c == '/' || c == '\\');
    words.filter(|word| is_error_code(word) || !varies(word)).join(" ")
}

/// As in `error[E0425]:` and `TS2322:`.
fn is_error_code(word: &str) -> bool {
    word.ends_with(':') && (word.starts_with("error[") || word.starts_with(char::is_uppercase))
}

/// What `command` printed, cut from a terminal's `screen`, which ends where the command did.
///
/// Nothing is returned unless the command's own line is still there, since the text above it
/// belongs to other commands.
pub fn from_scrollback<'a>(screen: &'a str, command: &str) -> Option<&'a str> {
    let typed = command.lines().map(str::trim).rfind(|line| !line.is_empty())?;
    let (start, _) = screen.rmatch_indices(typed).find(|(start, _)| {
        let before = screen[..*start].rsplit('\n').next().unwrap_or_default();
        let after = screen[start + typed.len()..].lines().next().unwrap_or_default();
        // Text after a wide gap is a right-hand prompt, not part of the command.
        let ends_line = after.trim().is_empty() || after.starts_with("   ");
        ends_line && (ends_prompt(before) || command.contains('\n'))
    })?;
    screen[start..].split_once('\n').map(|(_, output)| output)
}

/// A prompt ends in a sign and a space; output that quotes the command usually does not.
fn ends_prompt(text: &str) -> bool {
    let last = text.trim_end().chars().next_back();
    last.is_some_and(|sign| sign != ':' && (text.ends_with(' ') || !sign.is_alphanumeric()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_leaves_what_a_person_saw() {
        let raw = "\r\n10%\r100%\r\n\x1b[31merror\x1b[0m: no\x07  \r\n\t/app/a.go:3\r\n";
        assert_eq!(clean(raw), "100%\nerror: no\n\t/app/a.go:3");
    }

    #[test]
    fn the_gist_survives_changing_values_but_not_another_error() {
        let gist = |summary| gist(summary, true);
        assert_eq!(gist("KeyError: 'a' at 0x7f in /tmp/a"), gist("KeyError: 'b' at 0x9c in /b"));
        assert_ne!(gist("KeyError: 'a'"), gist("TypeError: 'a'"));
        assert_ne!(gist("error TS2322: no"), gist("error TS2345: no"));
    }

    #[test]
    fn scrollback_is_cut_at_the_last_run_of_the_command() {
        let screen = "$ make\nold\n$ make      12:30\nrunning: make\nmake: *** failed\n";
        assert_eq!(from_scrollback(screen, "make"), Some("running: make\nmake: *** failed\n"));
        assert_eq!(from_scrollback("$ cmake\nsomething else\n", "make"), None);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn a_tail_is_an_end_that_fits(text in "[aé語\n]{0,40}", bytes in 0..60usize) {
            let end = tail(&text, bytes);
            assert!(end.len() <= bytes && text.ends_with(end));
        }
    }
}
