//! The tests that cover a change, and the commands that run them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use pulse_index::{Role, subject_of_file};
use pulse_store::{RepoName, RepoPath};
use pulse_syntax::Family;
use schemars::JsonSchema;
use serde::Serialize;

use super::diff::Diff;
use crate::Codebase;
use crate::codebase::File;
use crate::impact::Trace;
use crate::parts::test_runner::TestRunner;

/// Test files that one command runs.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct TestRun {
    pub repo: RepoName,
    pub files: Vec<RepoPath>,
    /// `None` if the manifests do not show how tests are run.
    pub command: Option<String>,
    /// The folder in which to run it; `None` at the top of the repository.
    pub path: Option<RepoPath>,
    /// Where that is on this machine.
    pub folder: PathBuf,
}

/// The command, and the files if the command does not name them.
impl fmt::Display for TestRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_NAMED: usize = 5;
        let mut paths: Vec<_> =
            self.files.iter().take(MAX_NAMED).map(RepoPath::to_string).collect();
        paths.extend(
            (self.files.len() > MAX_NAMED)
                .then(|| format!("{} more", self.files.len() - MAX_NAMED)),
        );
        match &self.command {
            Some(command) if self.files.iter().all(|it| command.contains(it.file_name())) => {
                f.write_str(command)
            }
            Some(command) => write!(f, "{command}  # {}", paths.join(", ")),
            None => f.write_str(&paths.join(", ")),
        }
    }
}

/// The tests that were changed, are named after a changed file, or use changed code. If there are
/// none, those that use its callers.
pub(super) fn find(diff: &Diff, trace: &mut Trace) -> Vec<TestRun> {
    let now = diff.now;
    let changed = diff.edits_in(now).map(|(_, file)| file).chain(diff.added.iter().copied());
    let mut tests = Vec::new();
    for file in changed.filter(|file| file.is_source()) {
        let has_inline_tests = file.family == Family::Rust && file.text().contains("#[test]");
        tests.extend((has_inline_tests || has_test_cases(file)).then_some(file));
        tests.extend(named_after(now, file));
    }
    loop {
        let reached = trace.reached().filter(|file| has_test_cases(file));
        tests.extend(reached.filter_map(|file| now.file(&file.repo, file.path.as_str())));
        if !tests.is_empty() || !trace.follow_callers(|_| true) {
            break;
        }
    }
    let mut seen = BTreeSet::new();
    tests.retain(|test| seen.insert(test.id));

    let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for test in tests {
        by_folder.entry((&test.repo, test.folder(), test.family as u8)).or_default().push(test);
    }
    let mut by_runner: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for ((repo, ..), tests) in by_folder {
        by_runner.entry((repo, TestRunner::of_test(now, tests[0]))).or_default().extend(tests);
    }
    let runs = by_runner.into_iter().filter_map(|((repo, runner), tests)| {
        let root = now.location.checkout_of(repo)?;
        let path = runner.as_ref().and_then(|runner| RepoPath::new(runner.folder).ok());
        Some(TestRun {
            repo: repo.clone(),
            files: tests.iter().map(|test| test.path.clone()).collect(),
            command: runner.map(|runner| runner.command_for(&tests)),
            folder: path.as_ref().map_or_else(|| root.to_owned(), |path| path.under(root)),
            path,
        })
    });
    runs.collect()
}

/// Tells a test from the fixtures and helpers that lie beside it.
fn has_test_cases(file: &File) -> bool {
    let name = file.path.file_name().to_lowercase();
    let is_named = (name.contains("test") || name.contains("spec")) && name != "conftest.py";
    let is_in_test_folder = file.family != Family::Python
        && matches!(file.folder().rsplit('/').next(), Some("__tests__" | "tests" | "test"));
    (is_named || is_in_test_folder) && file.is_source() && file.role() == Role::Test
}

/// `cart_test.go` for `cart.go`. Of several, those with the most folder names in common.
fn named_after<'n>(codebase: &'n Codebase, file: &File) -> Vec<&'n File> {
    let subject = subject_of_file(file.path.as_str());
    let is_its_test = |test: &&File| {
        test.family == file.family
            && test.path.file_name().contains(file.stem())
            && has_test_cases(test)
            && subject_of_file(test.path.as_str()) == subject
    };
    if file.role() == Role::Test {
        return Vec::new();
    }
    let mut tests: Vec<_> =
        codebase.files_under(&file.repo, "").iter().filter(is_its_test).collect();
    let closeness = |test: &File| {
        let is_shared = |name: &&str| file.folder().split('/').any(|own| own == *name);
        test.folder().split('/').filter(is_shared).count()
    };
    let closest = tests.iter().map(|test| closeness(test)).max();
    tests.retain(|test| Some(closeness(test)) == closest);
    tests
}
