mod bodies;
mod chunks;
mod declarations;
mod fingerprints;
mod properties;
mod secrets;

use std::fs;
use std::path::Path;

/// One small file in each language: its name without `.sample`, and its text.
fn fixtures() -> Vec<(String, String)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/syntax/fixtures");
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.expect("the fixtures can be listed").path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        (name, fs::read_to_string(path).expect("a fixture is text").replace("\r\n", "\n"))
    };
    let mut fixtures: Vec<_> =
        fs::read_dir(folder).expect("the fixtures exist").map(read).collect();
    fixtures.sort();
    fixtures
}
