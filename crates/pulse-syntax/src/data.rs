//! Recognises files that are not written by people. Any other file counts as text.

use std::path::Path;

const BINARY_ENDINGS: &str = "7z a aar apk avi avif bin bmp bz2 class db deb dll dmg doc docx dylib \
    eot exe flac gif gz heic icns ico iso jar jpeg jpg lib mkv mo mov mp3 mp4 npy npz o odt ogg onnx \
    otf parquet pdb pdf pkl png ppt pptx psd pt pyc rar safetensors so sqlite tar tgz tif tiff ttf \
    war wasm wav webm webp whl woff woff2 xls xlsx xz zip zst";

/// Tables, logs, recordings, translations, drawings, certificates, checksums and editors' backups.
const DATA_ENDINGS: &str = "ambr asc bak cer crl crt csr csv dat der diff dump eml eps geojson \
    golden har json jsonl log map mbox ndjson obj old orig out patch pbxproj po pot ps pub rej rtf \
    sig snap sum svg swp tmp tsbuildinfo tsv xlf xliff";

pub fn has_binary_ending(path: impl AsRef<Path>) -> bool {
    ends_in(path.as_ref(), BINARY_ENDINGS)
}

/// Ask [`Language::of`](crate::Language::of) first: `package.json` is configuration.
pub fn has_data_ending(path: impl AsRef<Path>) -> bool {
    ends_in(path.as_ref(), DATA_ENDINGS)
}

fn ends_in(path: &Path, endings: &str) -> bool {
    path.extension()
        .is_some_and(|it| endings.split(' ').any(|known| it.eq_ignore_ascii_case(known)))
}

/// True if `text` has more digits than letters.
pub fn is_mostly_numbers(text: &str) -> bool {
    let count = |is_wanted: fn(&char) -> bool| text.chars().filter(is_wanted).count();
    count(char::is_ascii_digit) > count(|letter| letter.is_alphabetic())
}
