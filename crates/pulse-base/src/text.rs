//! Finding things in text: whole words, frontmatter and merge conflicts.

/// Whether `word` occurs in `text` other than as part of a longer identifier.
pub fn has_word(text: &str, word: &str) -> bool {
    find_word(text, word, is_identifier_char).is_some()
}

pub fn is_identifier_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The offset of the first `word` in `text` that has no word character directly before or after.
pub fn find_word(text: &str, word: &str, is_word_char: fn(char) -> bool) -> Option<usize> {
    text.match_indices(word).map(|(at, _)| at).find(|&at| {
        !text[..at].ends_with(is_word_char) && !text[at + word.len()..].starts_with(is_word_char)
    })
}

/// Splits Markdown into its frontmatter (empty if it has none) and its body. `None` if the
/// frontmatter is never closed.
///
/// The frontmatter includes its opening `---`, so YAML errors have the file's own line numbers.
pub fn split_frontmatter(text: &str) -> Option<(&str, &str)> {
    let lines = text.split_inclusive('\n').scan(0, |end, line| {
        let start = std::mem::replace(end, *end + line.len());
        Some((line.trim_end(), start..*end))
    });
    let mut lines = lines.skip_while(|(line, _)| line.is_empty());
    if lines.next().is_none_or(|(line, _)| line.trim_start() != "---") {
        return Some(("", text));
    }
    let (_, closing) = lines.find(|(line, _)| matches!(*line, "---" | "..."))?;
    Some((&text[..closing.start], &text[closing.end..]))
}

/// The line on which an unresolved git merge conflict starts. Markers in a code block are ignored.
pub fn conflict_line(text: &str) -> Option<usize> {
    let mut in_code_block = false;
    let mut lines = text.lines().enumerate();
    let (start, _) = lines.find(|(_, line)| {
        in_code_block ^= line.starts_with("```");
        !in_code_block && line.starts_with("<<<<<<<")
    })?;
    lines.any(|(_, line)| line.starts_with(">>>>>>>")).then_some(start + 1)
}
