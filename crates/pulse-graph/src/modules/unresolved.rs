//! Tells an import of a library from one that should have led to a file of the project.

use pulse_syntax::{ChunkKind, Ecosystem, Family, Language};

use super::{Module, Modules, subpath};
use crate::codebase::{File, ancestors};

const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants \
    crypto dgram diagnostics_channel dns domain events fs http http2 https inspector module net os \
    path perf_hooks process punycode querystring readline repl stream string_decoder timers tls \
    tty url util v8 vm wasi worker_threads zlib bun vscode";
/// SvelteKit and React Router generate these.
const VIRTUAL_MODULES: &[&str] = &["$app", "$env", "$service-worker", "./$types", "./+types"];
const ASSET_ENDINGS: &str =
    "avif css gif ico jpeg jpg json less mp3 mp4 png sass scss svg ttf wasm webp woff woff2";

impl<'w> Modules<'w> {
    /// Whether `written` leads to no file, although it does not look like a library.
    pub(crate) fn is_unresolved(&self, from: &'w File, written: &str) -> bool {
        if self.find(from, written).is_some() {
            return false;
        }
        let key = (from.id, written.to_owned());
        if let Some(known) = self.unresolved.borrow().get(&key) {
            return *known;
        }
        let is_own = match from.family {
            Family::JavaScript => self.is_own_script(from, written),
            Family::Python => self.is_own_python(from, written),
            Family::Go => self.is_own_go(from, written),
            Family::Rust => matches!(written, "crate" | "super"),
            Family::Dart => !written.contains(':') || self.dart_package(from, written).is_some(),
            _ => false,
        };
        self.unresolved.borrow_mut().insert(key, is_own);
        is_own
    }

    /// A library is a declared dependency. With no manifest, anything named like one counts.
    fn is_own_script(&self, from: &File, specifier: &str) -> bool {
        let is_under = |name: &str| subpath(specifier, name).is_some();
        let ending = specifier.rsplit_once('.').map_or("", |(_, ending)| ending);
        if specifier.contains([':', '?'])
            || ASSET_ENDINGS.split(' ').any(|asset| asset == ending)
            || Language::of(specifier).is_some_and(|it| it.kind() != ChunkKind::Source)
            || NODE_MODULES.split(' ').chain(VIRTUAL_MODULES.iter().copied()).any(is_under)
        {
            return false;
        }
        let is_path = specifier.starts_with(['.', '/', '~', '$', '#']) || is_under("@");
        if is_path
            || self.codebase.published(Ecosystem::Npm, &from.repo).iter().any(|it| is_under(it.0))
        {
            return true;
        }
        let manifests =
            ancestors(from.folder()).filter_map(|it| self.file_at(&from.repo, it, "package.json"));
        let manifests: Vec<_> = manifests.map(|manifest| self.json(manifest)).collect();
        let tables = manifests.iter().filter_map(|json| json.as_object()).flatten();
        let tables = tables.filter(|(key, _)| key.ends_with("ependencies"));
        let mut names = tables.filter_map(|(_, table)| table.as_object()).flat_map(|it| it.keys());
        !manifests.is_empty() && !names.any(|name| is_under(name.trim_start_matches("@types/")))
    }

    /// Relative, inside a package of the project, or in a folder that is put on the path at run time.
    fn is_own_python(&self, from: &'w File, written: &str) -> bool {
        let top = written.split('.').next().unwrap_or_default();
        let endings = [format!("/{top}.py"), format!("/{top}/__init__.py")];
        let is_top_level = |file: &File| {
            let root = endings.iter().find_map(|ending| file.path.as_str().strip_suffix(ending));
            root.is_some_and(|root| self.file_at(&file.repo, root, "__init__.py").is_none())
        };
        top.is_empty()
            || matches!(self.python(from, top), Some(Module::File(it)) if it != from)
            || self.codebase.files_under(&from.repo, "").iter().any(is_top_level)
    }

    /// With no `go.mod` to give the repository's own path, a folder of that name is the best sign.
    fn is_own_go(&self, from: &File, path: &str) -> bool {
        let is_folder = |(slash, _)| {
            !self.codebase.files_under(&from.repo, &format!("{}/", &path[slash + 1..])).is_empty()
        };
        self.nearest(from, &["go.mod"]).is_none()
            && path.contains('.')
            && path.match_indices('/').any(is_folder)
    }
}
