//! A scratch machine: its own HOME, PULSE_HOME and PATH, and nothing from the real ones.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::TempDir;

use crate::{Repo, Run, find_program, platform, symlink};

/// The executable that `cargo test` built beside this test binary.
pub fn pulse_executable() -> PathBuf {
    let profile = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let executable = profile.join(format!("pulse{}", env::consts::EXE_SUFFIX));
    assert!(executable.exists(), "{executable:?} is not built; run `cargo test --workspace`");
    executable
}

pub struct Sandbox {
    root: PathBuf,
    launcher: Vec<OsString>,
    variables: Vec<(OsString, OsString)>,
    _removed_on_drop: TempDir,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    /// Its PATH has only git, `sh` and a few coreutils.
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("pulse-").tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        for name in ["home", "code", "bin", "tmp"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let path = platform::minimal_path(&root.join("bin"));
        let mut sandbox = Self {
            root,
            launcher: vec![pulse_executable().into()],
            variables: Vec::new(),
            _removed_on_drop: folder,
        };
        // Set by the test that runs other tests again through the npm package's command.
        if let Some(shim) = env::var_os("PULSE_TEST_SHIM") {
            sandbox.launch_with(&[&find_program("node"), Path::new(&shim)]);
        }
        sandbox.set_env("PATH", path);
        for (name, value) in platform::required_variables() {
            sandbox.set_env(name, value);
        }
        for name in ["HOME", "USERPROFILE"] {
            sandbox.set_env(name, sandbox.home());
        }
        sandbox.set_env("PULSE_HOME", sandbox.path("home/.pulse"));
        for name in ["TMPDIR", "TMP"] {
            sandbox.set_env(name, sandbox.path("tmp"));
        }
        for (name, value) in [
            ("LANG", "C.UTF-8"),
            ("TZ", "UTC"),
            // An unoptimised hook on a loaded machine can miss the real deadline.
            ("PULSE_HOOK_DEADLINE_MS", "120000"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("GIT_AUTHOR_NAME", "test"),
            ("GIT_AUTHOR_EMAIL", "test@example.invalid"),
            ("GIT_COMMITTER_NAME", "test"),
            ("GIT_COMMITTER_EMAIL", "test@example.invalid"),
        ] {
            sandbox.set_env(name, value);
        }
        sandbox
    }

    /// Sets a variable for every later command.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.variables.retain(|(known, _)| known != name);
        self.variables.push((name.into(), value.as_ref().into()));
    }

    /// Runs Pulse through another command line from now on, such as `node bin/pulse.mjs`.
    pub fn launch_with(&mut self, launcher: &[&Path]) {
        self.launcher = launcher.iter().map(Into::into).collect();
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub fn home(&self) -> PathBuf {
        self.path("home")
    }

    pub fn pulse_home(&self) -> PathBuf {
        self.variables.iter().find(|(name, _)| name == "PULSE_HOME").unwrap().1.clone().into()
    }

    /// Writes a file anywhere in the sandbox, with its folders.
    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        write_file(self.path(relative), content.as_ref())
    }

    /// Puts `program` on the sandbox's PATH.
    pub fn put_on_path(&self, name: &str, program: &Path) {
        symlink(program, self.path("bin").join(name)).unwrap();
    }

    /// Any program, in the folder that holds the repositories.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Run {
        Run::new(program.as_ref(), &self.variables).cwd(self.path("code"))
    }

    /// Pulse, in the folder that holds the repositories.
    pub fn pulse(&self, arguments: &[&str]) -> Run {
        self.program(&self.launcher[0]).args(&self.launcher[1..]).args(arguments)
    }

    /// A git repository at `code/NAME`, with `files` committed.
    pub fn repo(&self, name: &str, files: &[(&str, &str)]) -> Repo<'_> {
        Repo::create(self, self.path("code").join(name), files)
    }

    /// Creates a project, registers `repos` under their folders' names, and indexes it.
    pub fn project(&self, id: &str, repos: &[&Repo]) {
        self.pulse(&["project", "create", id]).ok();
        for repo in repos {
            let name = repo.root.file_name().unwrap().to_str().unwrap();
            self.pulse(&["repo", "add", "--project", id, "--name", name]).arg(&repo.root).ok();
        }
        self.pulse(&["index", "--project", id]).ok();
    }

    /// `text` with this sandbox's path replaced, so that it can be compared whole.
    pub fn portable(&self, text: &str) -> String {
        text.replace(self.root.to_str().unwrap(), "[sandbox]")
    }
}

pub(crate) fn write_file(path: PathBuf, content: &[u8]) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}
