//! Resolves JavaScript imports: relative paths, aliases, and the project's own packages.

use std::rc::Rc;

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use pulse_store::RepoName;
use pulse_syntax::Ecosystem;
use serde_json::Value;

use super::{Modules, subpath};
use crate::codebase::{File, ancestors, join};

const SOURCE_ENDINGS: &[&str] =
    &[".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte"];
const BUILT_ENDINGS: &[&str] = &[".d.ts", ".d.mts", ".d.cts", ".js", ".jsx", ".mjs", ".cjs"];
const BUILD_FOLDERS: &[&str] = &["dist", "lib", "build", "out", "types", "esm", "cjs"];
const ENTRY_KEYS: &[&str] = &["source", "module", "main", "types"];

impl<'w> Modules<'w> {
    pub(super) fn javascript(&self, from: &'w File, specifier: &str) -> Option<&'w File> {
        if specifier.starts_with('.') {
            // `.d.ts` files import each other, not the built scripts beside them.
            let declarations = || {
                let bare = specifier.trim_end_matches(".js");
                let beside =
                    |ending| self.file_at(&from.repo, from.folder(), &format!("{bare}{ending}"));
                from.path
                    .as_str()
                    .ends_with(".d.ts")
                    .then(|| beside(".d.ts").or_else(|| beside("/index.d.ts")))?
            };
            return declarations().or_else(|| self.script(&from.repo, from.folder(), specifier));
        }
        (self.by_tsconfig(from, specifier))
            .or_else(|| self.by_own_imports(from, specifier))
            .or_else(|| self.by_bundler(from, specifier))
            .or_else(|| self.by_package(from, specifier))
    }

    /// Finds the source file for a path that has no extension, has a built file's, or is a folder.
    pub(super) fn script(&self, repo: &RepoName, folder: &str, relative: &str) -> Option<&'w File> {
        let path = join(folder, relative)?;
        let bare =
            BUILT_ENDINGS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(&path);
        let with_ending = |stem: &str| {
            SOURCE_ENDINGS
                .iter()
                .find_map(|ending| self.codebase.file(repo, &format!("{stem}{ending}")))
        };
        (self.codebase.file(repo, &path))
            .or_else(|| with_ending(bare))
            .or_else(|| with_ending(&join(&path, "index")?))
    }

    /// By the `imports` of the nearest `package.json` or `deno.json`.
    fn by_own_imports(&self, from: &'w File, specifier: &str) -> Option<&'w File> {
        let manifest = self.nearest(from, &["deno.json", "deno.jsonc", "package.json"])?;
        let targets = mapped(&self.json(manifest)["imports"], specifier);
        targets.iter().find_map(|target| self.source_of(manifest, target))
    }

    fn by_package(&self, from: &'w File, specifier: &str) -> Option<&'w File> {
        let mut packages = self.codebase.published(Ecosystem::Npm, &from.repo).into_iter();
        packages.find_map(|(name, manifest)| {
            let (rest, json) = (subpath(specifier, name)?, self.json(manifest));
            let mut targets = mapped(&json["exports"], &format!(".{rest}"));
            if rest.is_empty() {
                targets.extend(ENTRY_KEYS.iter().flat_map(|key| strings(&json[key])));
                targets.extend(json["exports"].as_str().map(str::to_owned));
            }
            targets.extend([format!("src{rest}"), format!(".{rest}")]);
            targets.iter().find_map(|target| self.source_of(manifest, target))
        })
    }

    /// A manifest names built files; `dist/a.js` is usually made from `src/a.ts`.
    fn source_of(&self, manifest: &'w File, target: &str) -> Option<&'w File> {
        let parts =
            target.split('/').skip_while(|part| *part == "." || BUILD_FOLDERS.contains(part));
        let in_src = format!("src/{}", parts.collect::<Vec<_>>().join("/"));
        [&in_src, target]
            .iter()
            .find_map(|path| self.script(&manifest.repo, manifest.folder(), path))
    }

    pub(super) fn nearest(&self, from: &File, names: &[&str]) -> Option<&'w File> {
        ancestors(from.folder())
            .find_map(|folder| names.iter().find_map(|name| self.file_at(&from.repo, folder, name)))
    }

    pub(super) fn json(&self, file: &File) -> Rc<Value> {
        let read =
            || parse_to_serde_value(&file.text(), &ParseOptions::default()).unwrap_or_default();
        Rc::clone(self.json.borrow_mut().entry(file.id).or_insert_with(|| Rc::new(read())))
    }
}

/// The targets that a map of patterns, each with one `*`, a final `/` or neither, gives for `specifier`.
pub(super) fn mapped(patterns: &Value, specifier: &str) -> Vec<String> {
    let apply = |(pattern, targets): (&String, &Value)| {
        let (pattern, end_of_folder) =
            (pattern.as_str(), if pattern.ends_with('/') { "*" } else { "" });
        let star = match pattern.split_once('*') {
            Some((start, end)) => specifier.strip_prefix(start)?.strip_suffix(end)?,
            None => specifier
                .strip_prefix(pattern)
                .filter(|it| it.is_empty() || pattern.ends_with('/'))?,
        };
        Some(strings(targets).into_iter().map(move |it| (it + end_of_folder).replace('*', star)))
    };
    patterns.as_object().into_iter().flatten().filter_map(apply).flatten().collect()
}

pub(super) fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(values) => values.iter().flat_map(strings).collect(),
        Value::Object(conditions) => conditions.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
