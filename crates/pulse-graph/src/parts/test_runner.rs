//! The command that runs a package's tests, going by its manifest and the files beside it.

use std::collections::BTreeSet;
use std::path::Path;

use pulse_index::Role;
use pulse_store::RepoName;
use pulse_syntax::{Ecosystem, Family, Manifest};

use super::manifest;
use crate::Codebase;
use crate::codebase::{File, ancestors, parent};

/// With more test files than this, the command runs all the tests instead of naming them.
const MAX_NAMED_FILES: usize = 20;

/// A lock file, and the test command of the package manager that writes it.
const NPM_COMMANDS: &[(&str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm test"),
    ("yarn.lock", "yarn test"),
    ("bun.lock", "bun run test"),
    ("bun.lockb", "bun run test"),
];
const PYTHON_PREFIXES: &[(&str, &str)] = &[("uv.lock", "uv run "), ("poetry.lock", "poetry run ")];

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TestRunner<'w> {
    /// Where the command is run.
    pub(crate) folder: &'w str,
    command: String,
    selection: Selection,
}

/// How a command is told to run only some test files.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Selection {
    Unsupported,
    Paths,
    /// `npm test -- a.test.js`
    PathsAfterDashes,
    /// `go test ./cart`
    GoPackages,
    /// `manage.py test shop.tests.test_cart`
    PythonModules,
    /// `mvn test -Dtest=CartTest,OrderTest`
    MavenClasses,
    /// `gradle test --tests CartTest`
    GradleClasses,
}

impl<'w> TestRunner<'w> {
    /// The runner of a folder that has tests.
    pub(crate) fn of_folder(codebase: &'w Codebase, repo: &RepoName, folder: &str) -> Option<Self> {
        let is_inside = |file: &&File| Path::new(file.path.as_str()).starts_with(folder);
        let files = codebase.files_under(repo, folder).iter().filter(is_inside);
        // Rust keeps tests beside the code.
        let tests = files
            .filter(|it| it.is_source() && (it.family == Family::Rust || it.role() == Role::Test));
        let ecosystems: BTreeSet<_> = tests.map(|file| ecosystem_of(file.family)).collect();
        let runner = Self::at(codebase, repo, folder, |it| ecosystems.contains(&Some(it)));
        runner.filter(|_| !ecosystems.is_empty())
    }

    /// The runner of the nearest package around `test` that has one for its language.
    pub(crate) fn of_test(codebase: &'w Codebase, test: &File) -> Option<Self> {
        let is_wanted = |ecosystem| Some(ecosystem) == ecosystem_of(test.family);
        ancestors(test.folder())
            .find_map(|folder| Self::at(codebase, &test.repo, folder, is_wanted))
    }

    fn at(
        codebase: &'w Codebase,
        repo: &RepoName,
        folder: &str,
        is_wanted: impl Fn(Ecosystem) -> bool,
    ) -> Option<Self> {
        let files: Vec<_> =
            codebase.files_under(repo, folder).iter().filter(|it| it.folder() == folder).collect();
        let by_manifest = files.iter().find_map(|&file| {
            let manifest = manifest(file).filter(|it| is_wanted(it.ecosystem))?;
            Some((file, usual_command(file, &manifest)?))
        });
        let by_makefile = || {
            let makefile = *files.iter().find(|file| file.path.file_name() == "Makefile")?;
            let has_target = makefile.text().lines().any(|line| line.starts_with("test:"));
            has_target.then(|| (makefile, ("make test".to_owned(), Selection::Unsupported)))
        };
        let (file, (command, selection)) = by_manifest.or_else(by_makefile)?;
        Some(Self { folder: file.folder(), command, selection })
    }

    /// The command for all the tests, to be run in `folder`, which is this runner's or above it.
    pub(crate) fn command_from(&self, folder: &str) -> String {
        match relative(folder, self.folder) {
            "" => self.command_for(&[]),
            inside => format!("cd {} && {}", quoted(inside), self.command_for(&[])),
        }
    }

    /// The command for `tests`, or for all the tests if there are none or too many.
    pub(crate) fn command_for(&self, tests: &[&File]) -> String {
        let tests = if tests.len() > MAX_NAMED_FILES { &[] } else { tests };
        let each = |argument: &dyn Fn(&str, &str) -> String| {
            let argument =
                |test: &&File| argument(relative(self.folder, test.path.as_str()), test.stem());
            Vec::from_iter(tests.iter().map(argument).collect::<BTreeSet<_>>())
        };
        // A path must not look like an option.
        let path = |path: &str, _: &str| {
            quoted(&format!("{}{path}", if path.starts_with('-') { "./" } else { "" }))
        };
        let arguments = match self.selection {
            Selection::GoPackages if tests.is_empty() => "./...".to_owned(),
            _ if tests.is_empty() => String::new(),
            Selection::Unsupported => String::new(),
            Selection::Paths => each(&path).join(" "),
            Selection::PathsAfterDashes => format!("-- {}", each(&path).join(" ")),
            Selection::GoPackages => {
                each(&|path, _| quoted(&format!("./{}", parent(path)))).join(" ")
            }
            Selection::PythonModules => {
                each(&|path, _| quoted(&path.trim_end_matches(".py").replace('/', "."))).join(" ")
            }
            Selection::MavenClasses => {
                format!("-Dtest={}", each(&|_, class| quoted(class)).join(","))
            }
            Selection::GradleClasses => {
                each(&|_, class| format!("--tests {}", quoted(class))).join(" ")
            }
        };
        format!("{} {arguments}", self.command).trim_end().to_owned()
    }
}

fn usual_command(file: &File, manifest: &Manifest) -> Option<(String, Selection)> {
    // Lock files and wrapper scripts are not indexed, so they are looked for on disk.
    let levels_up_to = |name: &str| {
        let folders = file.full_path.ancestors().skip(1).take(ancestors(file.folder()).count());
        folders.into_iter().position(|folder| folder.join(name).exists())
    };
    let by_lock_file = |choices: &[(&str, &'static str)]| {
        choices.iter().find(|(lock, _)| levels_up_to(lock).is_some()).map(|(_, choice)| *choice)
    };
    let wrapper_or = |wrapper: &str, program: &str| match levels_up_to(wrapper) {
        Some(0) => format!("./{wrapper} test"),
        Some(levels) => format!("{}{wrapper} test", "../".repeat(levels)),
        None => format!("{program} test"),
    };
    let is_beside = |name: &str| levels_up_to(name) == Some(0);
    let uses = |name: &str| manifest.dependencies.iter().any(|it| it.name.contains(name));
    let plain = |command: &str, selection| Some((command.to_owned(), selection));
    match manifest.ecosystem {
        Ecosystem::Npm if manifest.has_test_script => match by_lock_file(NPM_COMMANDS) {
            Some(command) => plain(command, Selection::Paths),
            None => plain("npm test", Selection::PathsAfterDashes),
        },
        Ecosystem::Python => {
            let prefix = by_lock_file(PYTHON_PREFIXES).unwrap_or_default();
            let is_set_up =
                ["pytest.ini", "conftest.py", "tests/conftest.py"].into_iter().any(is_beside);
            if is_set_up || file.text().contains("pytest") {
                Some((format!("{prefix}pytest"), Selection::Paths))
            } else {
                let django = (format!("{prefix}python manage.py test"), Selection::PythonModules);
                is_beside("manage.py").then_some(django)
            }
        }
        Ecosystem::Cargo => plain("cargo test", Selection::Unsupported),
        Ecosystem::Go => plain("go test", Selection::GoPackages),
        Ecosystem::Maven if file.stem() == "pom" => {
            Some((wrapper_or("mvnw", "mvn"), Selection::MavenClasses))
        }
        Ecosystem::Maven if file.stem() == "build" => {
            Some((wrapper_or("gradlew", "gradle"), Selection::GradleClasses))
        }
        Ecosystem::NuGet => plain("dotnet test", Selection::Unsupported),
        Ecosystem::Composer if uses("pestphp/") => plain("vendor/bin/pest", Selection::Paths),
        Ecosystem::Composer if uses("phpunit") => plain("vendor/bin/phpunit", Selection::Paths),
        Ecosystem::Bundler if uses("rspec") => plain("bundle exec rspec", Selection::Paths),
        Ecosystem::Bundler if is_beside("bin/rails") => plain("bin/rails test", Selection::Paths),
        Ecosystem::Bundler if is_beside("Rakefile") => {
            plain("bundle exec rake test", Selection::Unsupported)
        }
        Ecosystem::Mix => plain("mix test", Selection::Paths),
        _ => None,
    }
}

fn ecosystem_of(family: Family) -> Option<Ecosystem> {
    Some(match family {
        Family::JavaScript => Ecosystem::Npm,
        Family::Python => Ecosystem::Python,
        Family::Rust => Ecosystem::Cargo,
        Family::Go => Ecosystem::Go,
        Family::Jvm => Ecosystem::Maven,
        Family::CSharp => Ecosystem::NuGet,
        Family::Php => Ecosystem::Composer,
        Family::Ruby => Ecosystem::Bundler,
        Family::Elixir => Ecosystem::Mix,
        _ => return None,
    })
}

fn relative<'p>(folder: &str, path: &'p str) -> &'p str {
    path.strip_prefix(folder).unwrap_or(path).trim_start_matches('/')
}

fn quoted(argument: &str) -> String {
    shlex::try_quote(argument).unwrap_or_default().into_owned()
}
