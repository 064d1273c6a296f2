//! Bytes to text, whichever way an editor saved them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// How much of a file decides whether it is binary. Git looks at as much.
const SAMPLE_BYTES: usize = 8000;

/// Reads `bytes` as text, or returns `None` when they are binary.
///
/// A byte order mark is obeyed and dropped. Without one, UTF-16 is known by its zero bytes, and
/// what is not UTF-8 is read as Latin-1. Every line ends in LF or CRLF.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let text = match Encoding::for_bom(bytes) {
        Some((encoding, mark)) => decode_as(encoding, &bytes[mark..]),
        None => decode_unmarked(bytes),
    };
    if is_binary(text.as_bytes()) {
        return None;
    }
    if ends_lines_with_cr(&text) {
        return Some(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Some(text.into_owned())
}

/// Goes by the majority, since any tool that appends to such a file adds a line feed.
fn ends_lines_with_cr(text: &str) -> bool {
    let bytes = text.as_bytes();
    let alone = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    let alone = alone.count();
    alone > 0 && alone >= memchr::memchr_iter(b'\n', bytes).count()
}

fn decode_unmarked(bytes: &[u8]) -> Cow<'_, str> {
    if let Some(encoding) = unmarked_utf16(sample(bytes)) {
        return decode_as(encoding, bytes);
    }
    match decode_as(UTF_8, bytes) {
        Cow::Owned(text) if is_mostly_unreadable(&text) => decode_as(WINDOWS_1252, bytes),
        text => text,
    }
}

fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Cow<'a, str> {
    encoding.decode_without_bom_handling(bytes).0
}

/// In UTF-16, every ASCII character has a zero byte, always on the same side.
fn unmarked_utf16(sample: &[u8]) -> Option<&'static Encoding> {
    memchr::memchr(0, sample)?;
    let zeros_at = |side: usize| sample.chunks_exact(2).filter(|unit| unit[side] == 0).count();
    let half = sample.len() / 4;
    match (zeros_at(0), zeros_at(1)) {
        (0, high) if high > half => Some(UTF_16LE),
        (high, 0) if high > half => Some(UTF_16BE),
        _ => None,
    }
}

/// One stray byte must not turn the rest of a UTF-8 file into mojibake.
fn is_mostly_unreadable(text: &str) -> bool {
    let unreadable = text.matches(char::REPLACEMENT_CHARACTER).count();
    let readable = text.chars().filter(|c| !c.is_ascii()).count() - unreadable;
    unreadable > readable
}

fn is_binary(text: &[u8]) -> bool {
    const ESCAPE: u8 = 0x1b;
    let sample = sample(text);
    let is_control = |byte: &&u8| **byte < b' ' && !byte.is_ascii_whitespace() && **byte != ESCAPE;
    let controls = sample.iter().filter(is_control).count();
    sample.contains(&0) || controls > 2 + sample.len() / 20
}

fn sample(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(SAMPLE_BYTES)]
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "fn café() {}\r\n// über\r\n";

    fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(unit).collect()
    }

    #[test]
    fn every_ordinary_encoding_reads_the_same() {
        let marked = format!("\u{feff}{TEXT}");
        let encodings = [
            TEXT.as_bytes().to_vec(),
            marked.as_bytes().to_vec(),
            utf16(&marked, u16::to_le_bytes),
            utf16(&marked, u16::to_be_bytes),
            utf16(TEXT, u16::to_le_bytes),
            utf16(TEXT, u16::to_be_bytes),
            TEXT.chars().map(|c| c as u8).collect(),
        ];
        for bytes in encodings {
            assert_eq!(decode(&bytes).as_deref(), Some(TEXT), "{bytes:?}");
        }
    }

    #[test]
    fn one_bad_byte_leaves_the_rest_of_a_utf8_file_readable() {
        let bytes = ["// 日本語 ".as_bytes(), b"\xff"].concat();
        assert_eq!(decode(&bytes).as_deref(), Some("// 日本語 \u{fffd}"));
    }

    #[test]
    fn carriage_returns_alone_end_lines() {
        assert_eq!(decode(b"a\rb\r").as_deref(), Some("a\nb\n"));
        assert_eq!(decode(b"a\rb\r\n").as_deref(), Some("a\nb\n"));
        assert_eq!(decode(b"a\rb\nc\n").as_deref(), Some("a\rb\nc\n"));
    }

    #[test]
    fn binaries_are_not_text() {
        assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), None);
        assert_eq!(decode(b"\x01\x02\x03\x04\x05\x06"), None);
        assert_eq!(decode(&[0; 64]), None);
    }

    #[test]
    fn empty_files_and_coloured_logs_are_text() {
        assert_eq!(decode(b"").as_deref(), Some(""));
        assert_eq!(decode(b"\x1b[31mno\x1b[0m").as_deref(), Some("\x1b[31mno\x1b[0m"));
    }
}
