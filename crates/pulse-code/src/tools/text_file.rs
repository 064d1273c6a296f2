//! A text file that can be changed and written back in the encoding and line endings it had.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use pulse_base::TextEncoding;
use xxhash_rust::xxh3::xxh3_64;

use crate::tool::ToolError;

const MAX_FILE_BYTES: u64 = 32 << 20;

#[derive(Debug, PartialEq)]
pub(super) struct TextFile {
    pub(super) text: String,
    /// A hash of the bytes on disk.
    pub(super) fingerprint: u64,
    encoding: TextEncoding,
    /// Whether `text` encodes back to exactly the bytes that were read.
    is_faithful: bool,
}

impl TextFile {
    /// `None` if there is no such file.
    pub(super) fn read(path: &Path) -> Result<Option<Self>, ToolError> {
        let failed = |cause| ToolError(format!("Cannot read {}: {cause}.", path.display()));
        let metadata = match fs::metadata(path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            metadata => metadata.map_err(|cause| failed(cause.to_string()))?,
        };
        let bytes = match metadata {
            _ if metadata.is_dir() => Err("it is a folder; use `ls`".into()),
            // A pipe or a device might never end.
            _ if !metadata.is_file() => Err("it is not an ordinary file".into()),
            _ if metadata.len() > MAX_FILE_BYTES => {
                Err(format!("it is over {} MiB", MAX_FILE_BYTES >> 20))
            }
            _ => fs::read(path).map_err(|cause| cause.to_string()),
        };
        let file = Self::decode(&bytes.map_err(failed)?);
        file.map(Some).ok_or_else(|| failed("it is not text".into()))
    }

    pub(super) fn empty() -> Self {
        let encoding = TextEncoding::UTF_8;
        Self { text: String::new(), fingerprint: 0, encoding, is_faithful: true }
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (text, encoding) = TextEncoding::decode(bytes);
        (!text.contains('\0')).then(|| Self {
            is_faithful: encoding.encode(&text).is_some_and(|encoded| encoded == bytes),
            text: text.into_owned(),
            fingerprint: xxh3_64(bytes),
            encoding,
        })
    }

    /// `text` as this file would store it.
    pub(super) fn encode(&self, text: &str) -> Result<Vec<u8>, ToolError> {
        let name = self.encoding.name();
        if !self.is_faithful {
            return Err(ToolError(format!(
                "The file is not valid {name}; writing would damage it."
            )));
        }
        self.encoding.encode(text).ok_or_else(|| {
            ToolError(format!("The file is in {name}, which lacks some of those characters."))
        })
    }

    /// `text` with the line ending that most of this file has.
    pub(super) fn with_own_endings(&self, text: &str) -> String {
        let is_crlf = self.text.matches("\r\n").count() * 2 > self.text.matches('\n').count();
        if is_crlf { with_lf(text).replace('\n', "\r\n") } else { text.to_owned() }
    }

    /// The text with each `old` replaced, and how many there were. Line endings need not match,
    /// and those outside the replaced parts stay as they are.
    pub(super) fn replaced(&self, old: &str, new: &str) -> (String, usize) {
        let (plain, old, new) =
            (with_lf(&self.text), with_lf(old), self.with_own_endings(&with_lf(new)));
        // The offsets in `plain` at which a carriage return was removed.
        let endings = self.text.match_indices("\r\n").enumerate();
        let shortened: Vec<usize> = endings.map(|(earlier, (at, _))| at - earlier).collect();
        let in_original = |at: usize| at + shortened.partition_point(|ending| *ending < at);

        let (mut result, mut copied, mut count) = (String::new(), 0, 0);
        for (at, _) in plain.match_indices(&old) {
            result.extend([&self.text[copied..in_original(at)], &new]);
            copied = in_original(at + old.len());
            count += 1;
        }
        (result + &self.text[copied..], count)
    }
}

fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::conversation::tests::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn whatever_can_be_written_back_comes_back_the_same(
            bom in prop::sample::select(vec![&b""[..], b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"]),
            body in prop::collection::vec(1..=255u8, 0..12),
        ) {
            let bytes = [bom, &body].concat();
            let file = TextFile::decode(&bytes).unwrap();
            prop_assert_eq!(file.encode(&file.text).ok(), file.is_faithful.then_some(bytes));
        }

        #[test]
        fn mixed_line_endings_outside_an_edit_are_untouched(
            before in "(é|\n|\r\n){0,12}",
            inside in "\n|\r\n",
            after in "(é|\n|\r\n){0,12}",
        ) {
            let file = TextFile::decode(format!("{before}a{inside}b{after}").as_bytes()).unwrap();
            prop_assert_eq!(file.replaced("a\nb", "c"), (format!("{before}c{after}"), 1));
        }
    }
}
