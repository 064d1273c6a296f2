//! The table of languages.
//!
//! A language without a grammar is one row. A parsed one also has a module here, with its
//! `Grammar` and its `Toolchain` (manifests and dependency folders).

mod c;
mod c_sharp;
mod dart;
mod elixir;
mod go;
mod java;
mod javascript;
mod kotlin;
mod lua;
mod php;
mod protobuf;
mod python;
mod ruby;
mod rust;
mod scala;
mod shell;
mod sql;
mod swift;
mod terraform;

pub(crate) use self::javascript::TSX;
use crate::ChunkKind::{Config, Doc, Source};
use crate::language::{Reader, Row, by_keywords, component, parsed, row};

/// The first row that matches wins.
pub(crate) static LANGUAGES: &[Row] = &[
    parsed("C", Family::C, &c::C, "*.c *.h").with(&c::TOOLCHAIN),
    parsed("Python", Family::Python, &python::PYTHON, "*.py *.pyi *.pyw *.bzl")
        .with(&python::TOOLCHAIN),
    parsed("JavaScript", Family::JavaScript, &javascript::JAVASCRIPT, "*.js *.jsx *.mjs *.cjs")
        .with(&javascript::TOOLCHAIN),
    parsed("TypeScript", Family::JavaScript, &javascript::TYPESCRIPT, "*.ts *.mts *.cts")
        .with(&javascript::TOOLCHAIN),
    parsed("TypeScript", Family::JavaScript, &TSX, "*.tsx").with(&javascript::TOOLCHAIN),
    parsed("Go", Family::Go, &go::GO, "*.go").with(&go::TOOLCHAIN),
    parsed("Rust", Family::Rust, &rust::RUST, "*.rs").with(&rust::TOOLCHAIN),
    parsed("C#", Family::CSharp, &c_sharp::C_SHARP, "*.cs *.csx").with(&c_sharp::TOOLCHAIN),
    parsed("Java", Family::Jvm, &java::JAVA, "*.java").with(&java::TOOLCHAIN),
    row("Gradle", Config, Reader::Paragraphs, "*.gradle *.gradle.kts"),
    parsed("Kotlin", Family::Jvm, &kotlin::KOTLIN, "*.kt *.kts").with(&java::TOOLCHAIN),
    parsed("Ruby", Family::Ruby, &ruby::RUBY, "*.rb *.rake *.ru rakefile").with(&ruby::TOOLCHAIN),
    parsed("PHP", Family::Php, &php::PHP, "*.php *.phtml").with(&php::TOOLCHAIN),
    parsed("C++", Family::C, &c::CPP, "*.cc *.cpp *.cxx *.hh *.hpp *.hxx *.ipp *.cu *.cuh *.ino")
        .with(&c::TOOLCHAIN),
    parsed("Elixir", Family::Elixir, &elixir::ELIXIR, "*.ex *.exs").with(&elixir::TOOLCHAIN),
    parsed("SQL", Family::Sql, &sql::SQL, "*.sql *.ddl *.psql"),
    parsed("Terraform", Family::Terraform, &terraform::TERRAFORM, "*.tf *.hcl *.tofu")
        .with(&terraform::TOOLCHAIN),
    parsed("Shell", Family::Shell, &shell::SHELL, "*.sh *.bash *.zsh *.ksh *.bats"),
    parsed("Swift", Family::Swift, &swift::SWIFT, "*.swift").with(&swift::TOOLCHAIN),
    parsed("Dart", Family::Dart, &dart::DART, "*.dart"),
    parsed("Scala", Family::Jvm, &scala::SCALA, "*.scala *.sc"),
    parsed("Lua", Family::Lua, &lua::LUA, "*.lua"),
    parsed("Protobuf", Family::Protobuf, &protobuf::PROTOBUF, "*.proto"),
    component("Astro", &javascript::TYPESCRIPT, "*.astro"),
    component("Svelte", &javascript::TYPESCRIPT, "*.svelte").with(&javascript::TOOLCHAIN),
    component("Vue", &javascript::TYPESCRIPT, "*.vue").with(&javascript::TOOLCHAIN),
    by_keywords("Clojure", "*.clj *.cljs *.cljc"),
    by_keywords("Crystal", "*.cr"),
    by_keywords("Cython", "*.pyx *.pxd"),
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
    by_keywords("Nim", "*.nim"),
    by_keywords("Nix", "*.nix"),
    by_keywords("Objective-C", "*.m *.mm"),
    by_keywords("OCaml", "*.ml *.mli"),
    by_keywords("Perl", "*.pl *.pm"),
    by_keywords("PowerShell", "*.ps1 *.psm1"),
    by_keywords("Prisma", "*.prisma"),
    by_keywords("R", "*.r"),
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
    row("Markup", Source, Reader::Paragraphs, "*.xaml *.axaml *.fxml *.xsl *.xslt *.jsp *.aspx"),
    row("Jupyter", Source, Reader::Paragraphs, "*.ipynb"),
    row("YAML", Config, Reader::Keys, "*.yaml *.yml"),
    row("TOML", Config, Reader::Keys, "*.toml pipfile"),
    row("INI", Config, Reader::Keys, "*.ini *.cfg *.conf *.properties .editorconfig"),
    row("Environment", Config, Reader::Paragraphs, "*.env .env.* env.example env.sample"),
    // Most JSON is data, so only the names that configure something are listed.
    row(
        "JSON",
        Config,
        Reader::Paragraphs,
        "package.json composer.json deno.json biome.json turbo.json nx.json angular.json \
         project.json app.json manifest.json vercel.json renovate.json devcontainer.json \
         *config.json tsconfig*.json config*.json *settings.json appsettings*.json *rc.json \
         *schema.json openapi*.json *openapi.json swagger*.json *swagger.json *.jsonc *.json5",
    ),
    row(
        "XML",
        Config,
        Reader::Paragraphs,
        "*.xml *.xsd *.plist *.csproj *.fsproj *.props *.config",
    ),
    row("Dockerfile", Config, Reader::Paragraphs, "dockerfile* *.dockerfile containerfile"),
    row("Make", Config, Reader::Keys, "makefile gnumakefile makefile.am *.mk justfile kbuild"),
    row(
        "Build",
        Config,
        Reader::Paragraphs,
        "cmakelists.txt *.cmake meson.build *.bazel configure.ac kconfig* go.mod go.work gemfile \
         *.gemspec requirements*.txt jenkinsfile procfile caddyfile vagrantfile codeowners",
    ),
    row("Markdown", Doc, Reader::Markdown, "*.md *.mdx *.mdc *.markdown *.qmd *.rmd"),
    row("reStructuredText", Doc, Reader::Underlines, "*.rst"),
    row("AsciiDoc", Doc, Reader::Prefixes('='), "*.adoc *.asciidoc"),
    row("Org", Doc, Reader::Prefixes('*'), "*.org"),
    row("Typst", Doc, Reader::Prefixes('='), "*.typ"),
    row("TeX", Doc, Reader::Paragraphs, "*.tex *.texi"),
    row("Manual page", Doc, Reader::Paragraphs, "*.man *.pod *.rdoc *.dox"),
    row("Wiki", Doc, Reader::Paragraphs, "*.wiki *.mediawiki *.textile *.creole"),
    row(
        "Text",
        Doc,
        Reader::Underlines,
        "*.txt *.text readme changelog changes contributing news notes todo",
    ),
];

/// Languages that can refer to each other's declarations, and so share name resolution.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Family {
    JavaScript,
    Python,
    Go,
    Rust,
    Jvm,
    CSharp,
    Php,
    Ruby,
    Elixir,
    Swift,
    C,
    Dart,
    Lua,
    Protobuf,
    Sql,
    Terraform,
    Shell,
    /// No grammar: names are matched as plain words.
    Other,
}

impl Family {
    /// True if names are looked up by namespace, not by the file that declares them.
    pub fn has_namespaces(self) -> bool {
        !matches!(
            self,
            Self::JavaScript
                | Self::Python
                | Self::Go
                | Self::Rust
                | Self::Dart
                | Self::Lua
                | Self::Other
        )
    }

    /// True if a method can use its type's members without `this.`.
    pub fn has_implicit_this(self) -> bool {
        matches!(self, Self::Jvm | Self::CSharp | Self::Ruby | Self::Swift | Self::C | Self::Dart)
    }

    /// True if a qualified name means the same declaration in every repository.
    pub fn shares_names_across_repos(self) -> bool {
        matches!(self, Self::Jvm | Self::CSharp | Self::Php | Self::Elixir | Self::Protobuf)
    }
}
