//! Cargo builds a package's library for its tests, so this is what makes `cargo test` build the
//! addon that the end-to-end tests load.

use std::env;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

#[test]
fn the_addon_is_built_beside_the_tests() {
    let name = format!("{DLL_PREFIX}pulse_node{DLL_SUFFIX}");
    let addon = env::current_exe().unwrap().with_file_name(name);
    assert!(addon.is_file(), "{addon:?}");
}
