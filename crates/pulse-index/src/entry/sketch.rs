//! A sample of a file's lines, by which its copies are recognised: a bottom-k MinHash sketch.

use crate::ids::content_hash;

/// Shorter lines are shared by chance.
const MIN_LETTERS: usize = 20;
/// A sketch has every line up to this many, and beyond that one in `SAMPLING`.
const MIN_SIZE: usize = 64;
const SAMPLING: usize = 8;
/// How many lines are compared, and how many of them must be shared to mean anything.
const MAX_COMPARED: usize = 16;
const MIN_SHARED: usize = 4;
/// Licences and imports are the same in unrelated files.
const BOILERPLATE: [&str; 9] =
    ["//", "/*", "*", "# ", "#include", "import ", "from ", "use ", "using "];

/// The smallest hashes of the lines, sorted. Only letters and digits count, since a bundler changes
/// indentation and quotes.
pub(super) fn of(text: &str) -> Vec<u32> {
    let mut letters = Vec::new();
    let mut hashes = Vec::new();
    for line in text.lines().map(str::trim_ascii_start) {
        if line.len() >= MIN_LETTERS && !BOILERPLATE.iter().any(|start| line.starts_with(start)) {
            letters.resize(line.len(), 0);
            // Without a branch, which the processor would often guess wrong.
            let length = line.bytes().fold(0, |length, byte| {
                letters[length] = byte;
                length + usize::from(byte.is_ascii_alphanumeric())
            });
            letters.truncate(length);
            hashes.extend((letters.len() >= MIN_LETTERS).then(|| content_hash(&letters) as u32));
        }
    }
    hashes.sort_unstable();
    hashes.dedup();
    hashes.truncate(MIN_SIZE.max(hashes.len() / SAMPLING));
    hashes
}

/// An estimate of the share of `part`'s lines that `whole` has too.
pub(crate) fn containment(part: &[u32], whole: &[u32]) -> f32 {
    // A sketch that was truncated says nothing about larger hashes.
    let largest = whole.last().filter(|_| whole.len() >= MIN_SIZE).unwrap_or(&u32::MAX);
    let compared = &part[..part.partition_point(|hash| hash <= largest).min(MAX_COMPARED)];
    match compared.iter().filter(|hash| whole.binary_search(hash).is_ok()).count() {
        ..MIN_SHARED => 0.0,
        shared => shared as f32 / compared.len() as f32,
    }
}
