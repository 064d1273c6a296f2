//! Resolves Rust paths, by Cargo's layout of modules in files.

use pulse_syntax::Ecosystem;

use super::Modules;
use crate::codebase::{File, ancestors, parent};

/// Each file directly in one of these is the root of a crate.
const TARGET_FOLDERS: &[&str] = &["tests", "examples", "benches"];

impl<'w> Modules<'w> {
    /// The module that the first part of a path names.
    pub(super) fn rust(&self, from: &'w File, name: &str) -> Option<&'w File> {
        match name {
            "self" => Some(from),
            "super" => self.rust_parent(from),
            "crate" => std::iter::successors(Some(from), |file| self.rust_parent(file)).last(),
            _ => self.rust_child(from, name).or_else(|| self.library(from, name)),
        }
    }

    pub(super) fn rust_child(&self, module: &'w File, name: &str) -> Option<&'w File> {
        if name == "super" {
            return self.rust_parent(module);
        }
        let folder = match module.stem() == "mod" || self.is_crate_root(module) {
            true => module.folder(),
            false => module.path.as_str().trim_end_matches(".rs"),
        };
        let child = [format!("{name}.rs"), format!("{name}/mod.rs")];
        child
            .iter()
            .find_map(|path| self.file_at(&module.repo, folder, path))
            .filter(|child| *child != module)
    }

    fn rust_parent(&self, module: &'w File) -> Option<&'w File> {
        if self.is_crate_root(module) {
            return None;
        }
        let own = module.folder();
        let folder = if module.stem() == "mod" && !own.is_empty() { parent(own) } else { own };
        let inside = ["mod.rs", "lib.rs", "main.rs"]
            .iter()
            .find_map(|name| self.file_at(&module.repo, folder, name));
        inside
            .or_else(|| self.codebase.file(&module.repo, &format!("{folder}.rs")))
            .filter(|parent| *parent != module)
    }

    fn is_crate_root(&self, file: &File) -> bool {
        let folder = file.folder().rsplit('/').next().unwrap_or_default();
        let is_beside_manifest = || {
            ancestors(file.folder())
                .nth(1)
                .and_then(|up| self.file_at(&file.repo, up, "Cargo.toml"))
                .is_some()
        };
        matches!(file.stem(), "lib" | "main")
            || folder == "bin"
            || (TARGET_FOLDERS.contains(&folder) && is_beside_manifest())
    }

    fn library(&self, from: &File, name: &str) -> Option<&'w File> {
        let crates = self.codebase.published(Ecosystem::Cargo, &from.repo);
        let (_, manifest) =
            crates.into_iter().find(|(package, _)| package.replace('-', "_") == name)?;
        self.file_at(&manifest.repo, manifest.folder(), "src/lib.rs")
    }
}
