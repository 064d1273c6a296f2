//! What an import refers to: the standard library, the repository's own code, or a package.

use std::fs;
use std::path::Path;

use pulse_syntax::{Code, Ecosystem, Form, Language};

use super::dependencies::Dependency;

const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process \
    punycode querystring readline repl stream string_decoder timers tls tty url util v8 vm wasi worker_threads zlib";

const PYTHON_MODULES: &str = include_str!("python-modules.txt");

/// Python modules whose package name cannot be derived from the module's name.
const PYTHON_ALIASES: &[(&str, &str)] = &[
    ("attr", "attrs"),
    ("bs4", "beautifulsoup4"),
    ("cv2", "opencv-python"),
    ("google.protobuf", "protobuf"),
    ("grpc", "grpcio"),
    ("pil", "pillow"),
    ("psycopg2", "psycopg2-binary"),
    ("rest-framework", "djangorestframework"),
    ("sklearn", "scikit-learn"),
];

pub(super) enum Origin {
    BuiltInOrLocal,
    Package,
    /// The import does not show which. The compiler rejects packages that the manifest lacks.
    Unknown,
}

pub(super) fn ecosystem_of(path: &str) -> Option<Ecosystem> {
    Language::of(path)?.ecosystem()
}

pub(super) fn of(path: &str, text: &str) -> Vec<Dependency> {
    let Some(ecosystem) = ecosystem_of(path) else { return Vec::new() };
    let dependency = |module: String| {
        let name = module.strip_prefix("npm:").unwrap_or(&module).to_owned();
        let path = match ecosystem {
            Ecosystem::Python if name.starts_with('.') => Some(".".to_owned()),
            _ => name.starts_with(['.', '/']).then(|| name.clone()),
        };
        Dependency { ecosystem, name, path, is_import: true }
    };
    let modules = match ecosystem {
        Ecosystem::Bundler => required_by_ruby(&Code::read(path, text)),
        _ => pulse_syntax::imports(path, text).into_iter().map(|import| import.module).collect(),
    };
    modules.into_iter().map(dependency).collect()
}

/// Ruby's imports are ordinary calls.
fn required_by_ruby(code: &Code) -> Vec<String> {
    let required = |form: &Form| {
        let Form::Call { callee, arguments } = form else { return None };
        let Form::Text(module) = &code[*arguments.first()?].form else { return None };
        match code[*callee].form.name()? {
            "require" => Some(module.clone()),
            "require_relative" => Some(format!("./{module}")),
            _ => None,
        }
    };
    code.terms().filter_map(|(_, term)| required(&term.form)).collect()
}

/// `folders` are the importing file's folder and its parents, up to the repository's root.
pub(super) fn origin(import: &Dependency, folders: &[&Path]) -> Origin {
    let name = import.name.as_str();
    let is_in = |list: &str, first: &str| list.split_whitespace().any(|module| module == first);
    let is_own = match import.ecosystem {
        _ if import.path.is_some() => false,
        Ecosystem::Npm => {
            let first = name.split('/').next().unwrap_or(name);
            let is_alias =
                first == "@" || name.starts_with(['~', '#', '$']) || is_path_alias(first, folders);
            name.contains(':') && !name.contains("://")
                || is_in(NODE_MODULES, first)
                || is_alias
                || is_local(first, folders)
        }
        Ecosystem::Python => {
            let first = name.split('.').next().unwrap_or(name);
            is_in(PYTHON_MODULES, first) || is_local(first, folders)
        }
        Ecosystem::Go => !name.split('/').next().is_some_and(|host| host.contains('.')),
        _ => return Origin::Unknown,
    };
    if is_own { Origin::BuiltInOrLocal } else { Origin::Package }
}

fn is_local(name: &str, folders: &[&Path]) -> bool {
    let files = ["", ".py", ".ts", ".tsx", ".js"].map(|extension| format!("{name}{extension}"));
    let mut roots = folders.iter().flat_map(|folder| [folder.to_path_buf(), folder.join("src")]);
    roots.any(|root| files.iter().any(|file| root.join(file).exists()))
}

fn is_path_alias(first: &str, folders: &[&Path]) -> bool {
    let configs = folders.iter().flat_map(|folder| {
        ["tsconfig.json", "tsconfig.base.json", "jsconfig.json"].map(|name| folder.join(name))
    });
    configs
        .filter_map(|config| fs::read_to_string(config).ok())
        .any(|config| config.contains(&format!("\"{first}/*\"")))
}

/// The package that a relative import reaches into: `../node_modules/left-pad/index.js`.
pub(super) fn installed_as(path: &str) -> Option<String> {
    let mut parts = path.rsplit_once("node_modules/")?.1.split('/');
    let first = parts.next()?.to_lowercase();
    Some(if first.starts_with('@') { format!("{first}/{}", parts.next()?) } else { first })
}

/// The package names that a Python dependency or import may correspond to.
pub(super) fn python_distributions(name: &str, is_import: bool) -> Vec<String> {
    let mut names = vec![name.to_owned(), name.replace('.', "-")];
    if is_import {
        names.extend([format!("py{name}"), format!("python-{name}"), format!("{name}-python")]);
        let alias = PYTHON_ALIASES.iter().find(|(module, _)| *module == name);
        names.extend(alias.map(|&(_, package)| package.to_owned()));
    }
    names
}

/// The packages that a PHP namespace may come from: `symfony/yaml` for `symfony/component/yaml`.
pub(super) fn composer_packages(namespace: &str) -> impl Iterator<Item = String> {
    let parts = namespace.trim_start_matches('/').split('/');
    let vendor = parts.clone().next().unwrap_or_default();
    parts.map(move |part| format!("{vendor}/{part}"))
}
