//! The table of languages: which files are source, docs or configuration, and how each is read.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::ChunkKind::{self, Config, Doc, Source};
use crate::grammars::{self, Grammar};

/// How the structure of a file is found.
#[derive(Clone, Copy)]
pub(crate) enum Reader {
    Parsed(&'static Grammar),
    /// A component file, whose `<script>` elements are TypeScript.
    Scripts,
    Keywords,
    Markdown,
    Underlines,
    AsciiDoc,
    Keys,
    Paragraphs,
}

struct Row {
    name: &'static str,
    kind: ChunkKind,
    reader: Reader,
    /// Lower-case file names with spaces between them. Each may hold one `*`.
    files: &'static str,
}

const fn row(name: &'static str, kind: ChunkKind, reader: Reader, files: &'static str) -> Row {
    Row { name, kind, reader, files }
}

const fn parsed(name: &'static str, grammar: &'static Grammar, files: &'static str) -> Row {
    row(name, Source, Reader::Parsed(grammar), files)
}

const fn by_keywords(name: &'static str, files: &'static str) -> Row {
    row(name, Source, Reader::Keywords, files)
}

/// The first row that matches wins.
static LANGUAGES: &[Row] = &[
    parsed("C", &grammars::C, "*.c *.h"),
    parsed("Python", &grammars::PYTHON, "*.py *.pyi *.pyw *.bzl"),
    parsed("JavaScript", &grammars::JAVASCRIPT, "*.js *.jsx *.mjs *.cjs"),
    parsed("TypeScript", &grammars::TYPESCRIPT, "*.ts *.mts *.cts"),
    parsed("TypeScript", &grammars::TSX, "*.tsx"),
    parsed("Go", &grammars::GO, "*.go"),
    parsed("Rust", &grammars::RUST, "*.rs"),
    parsed("C#", &grammars::C_SHARP, "*.cs *.csx"),
    parsed("Java", &grammars::JAVA, "*.java"),
    row("Gradle", Config, Reader::Paragraphs, "*.gradle *.gradle.kts"),
    parsed("Kotlin", &grammars::KOTLIN, "*.kt *.kts"),
    parsed("Ruby", &grammars::RUBY, "*.rb *.rake *.ru rakefile"),
    parsed("PHP", &grammars::PHP, "*.php *.phtml"),
    parsed("C++", &grammars::CPP, "*.cc *.cpp *.cxx *.hh *.hpp *.hxx *.ipp *.cu *.cuh *.ino"),
    parsed("Elixir", &grammars::ELIXIR, "*.ex *.exs"),
    parsed("SQL", &grammars::SQL, "*.sql *.ddl *.psql"),
    parsed("Terraform", &grammars::TERRAFORM, "*.tf *.hcl *.tofu"),
    parsed("Shell", &grammars::SHELL, "*.sh *.bash *.zsh *.ksh *.bats"),
    parsed("Swift", &grammars::SWIFT, "*.swift"),
    row("Svelte", Source, Reader::Scripts, "*.svelte"),
    row("Vue", Source, Reader::Scripts, "*.vue"),
    by_keywords("Astro", "*.astro"),
    by_keywords("Clojure", "*.clj *.cljs *.cljc"),
    by_keywords("Crystal", "*.cr"),
    by_keywords("Cython", "*.pyx *.pxd"),
    by_keywords("Dart", "*.dart"),
    by_keywords("Elm", "*.elm"),
    by_keywords("Erlang", "*.erl *.hrl"),
    by_keywords("F#", "*.fs *.fsx"),
    by_keywords("Fish", "*.fish"),
    by_keywords("Fortran", "*.f90 *.f95 *.f03"),
    by_keywords("GDScript", "*.gd"),
    by_keywords("Gleam", "*.gleam"),
    by_keywords("GraphQL", "*.graphql *.gql"),
    by_keywords("Groovy", "*.groovy"),
    by_keywords("Haskell", "*.hs"),
    by_keywords("Julia", "*.jl"),
    by_keywords("Lisp", "*.el *.lisp *.scm *.rkt"),
    by_keywords("Lua", "*.lua"),
    by_keywords("Nim", "*.nim"),
    by_keywords("Nix", "*.nix"),
    by_keywords("Objective-C", "*.m *.mm"),
    by_keywords("OCaml", "*.ml *.mli"),
    by_keywords("Perl", "*.pl *.pm"),
    by_keywords("PowerShell", "*.ps1 *.psm1"),
    by_keywords("Prisma", "*.prisma"),
    by_keywords("Protobuf", "*.proto"),
    by_keywords("R", "*.r"),
    by_keywords("Scala", "*.scala *.sc"),
    by_keywords("Shader", "*.glsl *.hlsl *.wgsl"),
    by_keywords("Solidity", "*.sol"),
    by_keywords("Thrift", "*.thrift"),
    by_keywords("Verilog", "*.v *.sv"),
    by_keywords("Vim script", "*.vim"),
    by_keywords("Visual Basic", "*.vb"),
    by_keywords("Zig", "*.zig"),
    row("Assembly", Source, Reader::Paragraphs, "*.s *.asm"),
    row("Batch", Source, Reader::Paragraphs, "*.bat *.cmd"),
    row("CSS", Source, Reader::Paragraphs, "*.css *.scss *.sass *.less"),
    row("HTML", Source, Reader::Paragraphs, "*.html *.htm *.erb *.heex *.cshtml *.razor *.twig"),
    row("Template", Source, Reader::Paragraphs, "*.j2 *.jinja *.hbs *.ejs *.tmpl *.tpl"),
    row("YAML", Config, Reader::Keys, "*.yaml *.yml"),
    row("TOML", Config, Reader::Keys, "*.toml pipfile"),
    row("INI", Config, Reader::Keys, "*.ini *.cfg *.conf *.properties .editorconfig"),
    row("Environment", Config, Reader::Paragraphs, ".env.example .env.sample .env.template"),
    // Most JSON and XML is data, so only the names that configure something are listed.
    row(
        "JSON",
        Config,
        Reader::Paragraphs,
        "package.json composer.json deno.json biome.json turbo.json nx.json angular.json \
         project.json app.json manifest.json vercel.json renovate.json devcontainer.json \
         *config.json tsconfig*.json config*.json *settings.json appsettings*.json *rc.json \
         *schema.json openapi*.json *openapi.json swagger*.json *swagger.json *.jsonc *.json5",
    ),
    row("XML", Config, Reader::Paragraphs, "pom.xml *.csproj *.fsproj *.props *.config web.xml"),
    row("Dockerfile", Config, Reader::Paragraphs, "dockerfile* *.dockerfile containerfile"),
    row("Make", Config, Reader::Keys, "makefile gnumakefile makefile.am *.mk justfile kbuild"),
    row(
        "Build",
        Config,
        Reader::Paragraphs,
        "cmakelists.txt *.cmake meson.build *.bazel configure.ac kconfig* go.mod go.work gemfile \
         *.gemspec requirements*.txt jenkinsfile procfile caddyfile vagrantfile codeowners",
    ),
    row("Markdown", Doc, Reader::Markdown, "*.md *.mdx *.mdc *.markdown"),
    row("reStructuredText", Doc, Reader::Underlines, "*.rst"),
    row("AsciiDoc", Doc, Reader::AsciiDoc, "*.adoc *.asciidoc"),
    row("Text", Doc, Reader::Underlines, "*.txt readme changelog contributing"),
];

/// The table's patterns, sorted by how they can be looked up. Each leads to the number of its row.
#[derive(Default)]
struct Names {
    exact: FxHashMap<&'static str, usize>,
    endings: FxHashMap<&'static str, usize>,
    globs: Vec<(&'static str, &'static str, usize)>,
}

impl Names {
    fn new() -> Self {
        let mut names = Self::default();
        for (number, row) in LANGUAGES.iter().enumerate() {
            for pattern in row.files.split(' ') {
                match pattern.split_once('*') {
                    None => names.exact.extend([(pattern, number)]),
                    Some(("", end)) if end.starts_with('.') => {
                        names.endings.extend([(end, number)])
                    }
                    Some((start, end)) => names.globs.push((start, end, number)),
                }
            }
        }
        names
    }

    fn first_row(&self, name: &str) -> Option<usize> {
        let by_ending =
            name.match_indices('.').filter_map(|(dot, _)| self.endings.get(&name[dot..]));
        let listed = by_ending.chain(self.exact.get(name)).min().copied();
        let mut earlier =
            self.globs.iter().take_while(|(.., row)| listed.is_none_or(|it| *row < it));
        let glob = earlier
            .find(|(start, end, _)| name.strip_prefix(start).is_some_and(|it| it.ends_with(end)));
        glob.map(|(.., row)| *row).or(listed)
    }
}

/// A language that Pulse reads.
#[derive(Clone, Copy)]
pub struct Language(&'static Row);

impl Language {
    /// The language of the file at `path`, going by its name alone.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let name = path.as_ref().file_name()?.to_string_lossy().to_ascii_lowercase();
        static NAMES: LazyLock<Names> = LazyLock::new(Names::new);
        NAMES.first_row(&name).map(|row| Self(&LANGUAGES[row]))
    }

    /// Like [`Language::of`], but also knows a script by its `#!` line and a C++ header by its text.
    pub fn detect(path: impl AsRef<Path>, text: &str) -> Option<Self> {
        let path = path.as_ref();
        if path.extension().is_some_and(|extension| extension == "h") && is_cpp(text) {
            return Self::of("header.hpp");
        }
        Self::of(path).or_else(|| Self::of(script_named_by(text.lines().next()?)?))
    }

    pub fn name(self) -> &'static str {
        self.0.name
    }

    pub fn kind(self) -> ChunkKind {
        self.0.kind
    }

    pub(crate) fn reader(self) -> Reader {
        self.0.reader
    }
}

fn is_cpp(header: &str) -> bool {
    const OPENINGS: &[&str] = &["\nnamespace ", "\nclass ", "\ntemplate <", "\ntemplate<"];
    let header = header.as_bytes();
    OPENINGS.iter().any(|opening| {
        header.starts_with(&opening.as_bytes()[1..])
            || memchr::memmem::find(header, opening.as_bytes()).is_some()
    })
}

/// A file name in the language of the interpreter on a `#!` line.
fn script_named_by(first_line: &str) -> Option<&'static str> {
    first_line.strip_prefix("#!")?.split(['/', ' ']).find_map(|word| {
        match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
            "sh" | "bash" | "zsh" | "dash" | "ksh" => Some("script.sh"),
            "python" | "uv" => Some("script.py"),
            "node" | "bun" => Some("script.js"),
            "ruby" => Some("script.rb"),
            "perl" => Some("script.pl"),
            "php" => Some("script.php"),
            _ => None,
        }
    })
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Language {}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_as(path: &str, text: &str) -> Option<(&'static str, ChunkKind)> {
        Language::detect(path, text).map(|language| (language.name(), language.kind()))
    }

    #[test]
    fn a_name_gives_the_language_in_any_letter_case() {
        assert_eq!(read_as("src/Main.RS", ""), Some(("Rust", Source)));
        assert_eq!(read_as("app/build.gradle.kts", ""), Some(("Gradle", Config)));
        assert_eq!(read_as("Dockerfile.prod", ""), Some(("Dockerfile", Config)));
        assert_eq!(read_as("dockerfile_test.go", ""), Some(("Go", Source)));
        assert_eq!(read_as("CMakeLists.txt", ""), Some(("Build", Config)));
        assert_eq!(read_as("docs/topics/db.txt", ""), Some(("Text", Doc)));
    }

    #[test]
    fn only_json_that_configures_something_is_read() {
        assert_eq!(read_as("tsconfig.base.json", ""), Some(("JSON", Config)));
        assert_eq!(read_as("cities.json", ""), None);
    }

    #[test]
    fn the_text_decides_where_the_name_cannot() {
        assert_eq!(read_as("bin/deploy", "#!/usr/bin/env python3\r\n"), Some(("Python", Source)));
        assert_eq!(read_as("a.h", "#pragma once\nnamespace shop {}"), Some(("C++", Source)));
        assert_eq!(read_as("a.h", "struct shop;"), Some(("C", Source)));
    }
}
