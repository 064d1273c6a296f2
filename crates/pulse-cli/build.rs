//! Links the executable at a fixed address on Linux, as Node and Go programs are.
//!
//! The grammars' tables hold some 85,000 pointers, and relocating them takes a fifth of a hook's
//! time. Libraries, stack and heap are still placed at random.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
