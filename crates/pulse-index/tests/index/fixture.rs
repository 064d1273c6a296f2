//! A git repository and a folder for its index.

use std::fs;
use std::path::{Path, PathBuf};

use pulse_base::{Checkout, Environment, Git};
use pulse_index::{Index, Note, Outcome, Query, Repository, SearchOptions, Sources, UpdateOptions};
use pulse_store::RepoName;
use tempfile::TempDir;

pub(crate) struct Fixture {
    env: Environment,
    pub(crate) root: PathBuf,
    pub(crate) notes: Vec<Note>,
    scratch: TempDir,
}

pub(crate) fn repo() -> RepoName {
    RepoName::new("app").unwrap()
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("app");
        fs::create_dir(&root).unwrap();
        let env = Environment::from_process("pulse")
            .with_var("HOME", scratch.path())
            .with_var("XDG_CONFIG_HOME", scratch.path())
            .with_var("GIT_CONFIG_NOSYSTEM", "1");
        let fixture = Self { env, root, notes: Vec::new(), scratch };
        fixture.git(&fixture.root, &["init", "--initial-branch=main"]);
        fixture.commit(&fixture.root);
        fixture
    }

    pub(crate) fn git(&self, checkout: &Path, arguments: &[&str]) {
        let author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        Git::new(&self.env, checkout).bytes(author.iter().chain(arguments)).unwrap();
    }

    pub(crate) fn commit(&self, checkout: &Path) {
        self.git(checkout, &["add", "--all"]);
        self.git(checkout, &["commit", "--allow-empty", "--message=Change"]);
    }

    pub(crate) fn write(&self, path: &str, text: &str) -> PathBuf {
        let file = self.root.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, text).unwrap();
        file
    }

    pub(crate) fn folder(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn try_update(
        &self,
        name: &str,
        options: &UpdateOptions,
    ) -> pulse_base::Result<Outcome> {
        let worktrees = Checkout::at(&self.root).unwrap().linked_worktrees();
        let repositories = vec![Repository { name: repo(), root: self.root.clone(), worktrees }];
        let sources = Sources { repositories, notes: self.notes.clone(), ..Sources::default() };
        pulse_index::update(&self.env, &self.folder(name), &sources, options, &|_| {})
    }

    /// Updates the index of this name, and opens it.
    pub(crate) fn update(&self, name: &str, options: &UpdateOptions) -> Index {
        let Outcome::Done(report) = self.try_update(name, options).unwrap() else {
            panic!("not done")
        };
        assert_eq!(report.warnings, [""; 0]);
        Index::open(&self.folder(name)).unwrap().unwrap()
    }
}

/// The paths, or for knowledge the ids, best first.
pub(crate) fn found(index: &Index, query: &str, options: &SearchOptions) -> Vec<String> {
    let matches = index.search(&Query::new(query, &[]), options).unwrap();
    let name =
        |passage: pulse_index::Passage| passage.path.map_or(passage.id, |path| path.to_string());
    matches.into_iter().map(|found| name(found.passage)).collect()
}
