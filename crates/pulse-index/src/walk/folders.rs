//! Folders of dependencies and of generated files. A name that people also give to their own
//! source, such as `build` or `vendor`, needs more evidence than the name.

use super::Skip;
use super::names::Names;

/// Only a package manager makes folders of these names.
const INSTALLED: &[&str] =
    &["node_modules", "bower_components", "jspm_packages", "site-packages", ".venv", ".terraform"];

/// Only a tool makes folders of these names.
const CACHES: &[&str] = &[
    "__pycache__",
    ".gradle",
    ".hg",
    ".mypy_cache",
    ".next",
    ".nuxt",
    ".parcel-cache",
    ".pytest_cache",
    ".ruff_cache",
    ".svelte-kit",
    ".svn",
    ".tox",
    ".turbo",
];

/// Beside a manifest, and with nothing in them tracked, these were made by a build.
const COPIES: &[&str] = &["vendor", "Pods", "deps"];
const OUTPUTS: &[&str] = &["_build", "build", "coverage", "dist", "out", "target"];

/// Files by which a tool marks a folder as its own.
pub(super) const MARKERS: &[(&str, Skip)] =
    &[("pyvenv.cfg", Skip::Dependency), ("CACHEDIR.TAG", Skip::Generated)];

/// What package managers leave in a folder of copied dependencies.
const VENDOR_MARKERS: &[&str] = &["modules.txt", "autoload.php", "Manifest.lock"];

const MANIFESTS: &[&str] = &[
    "build.gradle",
    "build.gradle.kts",
    "Cargo.toml",
    "CMakeLists.txt",
    "composer.json",
    "Gemfile",
    "go.mod",
    "mix.exs",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "setup.py",
];

pub(super) fn by_name(folder: &str) -> Option<Skip> {
    let name = folder.rsplit('/').next()?;
    let installed = INSTALLED.contains(&name).then_some(Skip::Dependency);
    installed.or(CACHES.contains(&name).then_some(Skip::Generated))
}

pub(super) fn by_content(folder: &str, names: &Names) -> Option<Skip> {
    let holds = |file: &str| names.contains(&format!("{folder}/{file}"));
    if let Some((_, reason)) = MARKERS.iter().find(|(marker, _)| holds(marker)) {
        return Some(*reason);
    }
    let (parent, name) = folder.split_at(folder.rfind('/').map_or(0, |slash| slash + 1));
    let is_built = || {
        MANIFESTS.iter().any(|manifest| names.contains(&format!("{parent}{manifest}")))
            && !names.tracks_anything_in(folder)
    };
    if COPIES.contains(&name) {
        (VENDOR_MARKERS.iter().copied().any(holds) || is_built()).then_some(Skip::Dependency)
    } else {
        (OUTPUTS.contains(&name) && is_built()).then_some(Skip::Generated)
    }
}

/// Whether its name can count against a folder.
pub(super) fn may_close(folder: &str) -> bool {
    let name = folder.rsplit('/').next().unwrap_or(folder);
    [INSTALLED, CACHES, COPIES, OUTPUTS].iter().any(|names| names.contains(&name))
}
