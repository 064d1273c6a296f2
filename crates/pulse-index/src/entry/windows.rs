//! Chunks a very large file one window at a time, since a syntax tree takes tens of times the
//! memory of its text.

use pulse_syntax::Chunk;

const MAX_WINDOW_BYTES: usize = 500 << 10;

pub(super) fn chunk(path: &str, text: &str) -> Vec<Chunk> {
    let (mut chunks, mut start, mut lines_before) = (Vec::new(), 0, 0);
    while start < text.len() {
        let window = first_window(&text[start..]);
        for mut chunk in pulse_syntax::chunk(path, window) {
            chunk.bytes = chunk.bytes.start + start..chunk.bytes.end + start;
            let declared = chunk.declarations.iter_mut();
            let lines =
                declared.flat_map(|it| [&mut it.line, &mut it.start_line, &mut it.end_line]);
            for line in lines.chain([&mut chunk.start_line, &mut chunk.end_line]) {
                *line += lines_before;
            }
            chunks.push(chunk);
        }
        start += window.len();
        lines_before += window.matches('\n').count() as u32;
    }
    chunks
}

/// Ends where a declaration is most likely to start: after a blank line, and least indented.
fn first_window(text: &str) -> &str {
    if text.len() <= MAX_WINDOW_BYTES {
        return text;
    }
    let starts = text.match_indices('\n').map(|(newline, _)| newline + 1);
    let mut starts = starts.skip_while(|&start| start < MAX_WINDOW_BYTES / 2).peekable();
    let first = starts.peek().copied().unwrap_or(text.len());
    let rank = |&start: &usize| {
        let follows_blank = ["\n\n", "\n\r\n"].iter().any(|blank| text[..start].ends_with(blank));
        (!follows_blank, text[start..].bytes().take(80).take_while(u8::is_ascii_whitespace).count())
    };
    &text[..starts.take_while(|&start| start <= MAX_WINDOW_BYTES).min_by_key(rank).unwrap_or(first)]
}
