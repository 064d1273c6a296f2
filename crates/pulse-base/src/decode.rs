//! Bytes to text and back, in whichever encoding an editor saved them.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How many bytes are examined to detect a binary file or an encoding. Git examines as many.
const SAMPLE_BYTES: usize = 8000;

/// Reads `bytes` as text in which every line ends in LF or CRLF. `None` if they are binary.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _) = TextEncoding::decode(bytes);
    if is_binary(text.as_bytes()) {
        return None;
    }
    if ends_lines_with_cr(&text) {
        return Some(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Some(text.into_owned())
}

/// How a file stores its text, for writing it back the same way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TextEncoding {
    encoding: &'static Encoding,
    has_bom: bool,
}

impl TextEncoding {
    pub const UTF_8: Self = Self { encoding: UTF_8, has_bom: false };

    /// The text of `bytes`, without any byte order mark, and the encoding that it was in.
    /// Invalid bytes become U+FFFD.
    pub fn decode(bytes: &[u8]) -> (Cow<'_, str>, Self) {
        let has_bom = Encoding::for_bom(bytes).is_some();
        let (mut text, mut encoding, had_errors) =
            utf16_without_bom(sample(bytes)).unwrap_or(UTF_8).decode(bytes);
        if had_errors && !has_bom && !is_binary(bytes) && is_mostly_invalid(&text) {
            (text, encoding, _) = legacy_encoding(bytes).decode(bytes);
        }
        (text, Self { encoding, has_bom })
    }

    /// `None` if this encoding lacks a character of `text`.
    pub fn encode(self, text: &str) -> Option<Vec<u8>> {
        let text = if self.has_bom { &format!("\u{feff}{text}") } else { text };
        // encoding_rs reads UTF-16 but does not write it.
        if self.encoding == UTF_16LE {
            Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect())
        } else if self.encoding == UTF_16BE {
            Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect())
        } else {
            let (bytes, _, had_errors) = self.encoding.encode(text);
            (!had_errors).then(|| bytes.into_owned())
        }
    }

    pub fn name(self) -> &'static str {
        self.encoding.name()
    }
}

/// The detector is slow, so it stops one sample after the first byte that is not ASCII.
fn legacy_encoding(bytes: &[u8]) -> &'static Encoding {
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}

/// In UTF-16, every ASCII character has a zero byte, always on the same side.
fn utf16_without_bom(sample: &[u8]) -> Option<&'static Encoding> {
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
fn is_mostly_invalid(text: &str) -> bool {
    let invalid = text.matches(char::REPLACEMENT_CHARACTER).count();
    let valid = text.chars().filter(|c| !c.is_ascii()).count() - invalid;
    invalid > valid
}

/// True if most line ends are a lone CR. Most, not all: a tool that appends a line adds an LF.
fn ends_lines_with_cr(text: &str) -> bool {
    let bytes = text.as_bytes();
    let alone = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    let alone = alone.count();
    alone > 0 && alone >= memchr::memchr_iter(b'\n', bytes).count()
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
            assert_eq!(TextEncoding::decode(&bytes).1.encode(TEXT), Some(bytes));
        }
    }

    #[test]
    fn legacy_encodings_are_read_and_written_back() {
        for (encoding, text) in [
            (encoding_rs::GBK, "// 计算订单的总价格\nint total;\n"),
            (encoding_rs::SHIFT_JIS, "// 注文の合計を計算する\nint total;\n"),
            (encoding_rs::WINDOWS_1251, "// Считает сумму заказа\nint total;\n"),
            (encoding_rs::WINDOWS_1252, "à one\ntwo\n"),
            (encoding_rs::WINDOWS_1252, "def café():\n    pass\n"),
            (encoding_rs::WINDOWS_1252, "/* Copyright © 2004 Jörg Müller */\n"),
        ] {
            let (bytes, ..) = encoding.encode(text);
            let (read, detected) = TextEncoding::decode(&bytes);
            assert_eq!(read, text);
            assert_eq!(detected.encode(text).as_deref(), Some(&*bytes));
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
