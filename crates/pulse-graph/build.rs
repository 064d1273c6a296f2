//! Names the cache after the code that fills it, so that no build reads what another one extracted.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// The lock file pins the grammars.
const INPUTS: [&str; 3] = ["src", "../pulse-syntax/src", "../../Cargo.lock"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for input in INPUTS {
        println!("cargo::rerun-if-changed={input}");
        hash_tree(Path::new(input), &mut hasher)?;
    }
    println!("cargo::rustc-env=PULSE_GRAPH_VERSION={:016x}", hasher.finish());
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        return fs::read(path).map(|content| content.hash(hasher));
    }
    let entries = fs::read_dir(path)?.map(|entry| Ok(entry?.path()));
    let mut children = entries.collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children.iter().try_for_each(|child| hash_tree(child, hasher))
}
