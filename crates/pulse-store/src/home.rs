//! The folder in which Pulse keeps everything, and what lies where in it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pulse_base::{Environment, Error, Lock, Result, create_private_dir};

use crate::{ProjectId, State, state};

/// Writers hold the lock for milliseconds, so this is reached only behind a stopped process.
const WRITE_PATIENCE: Duration = Duration::from_secs(60);

/// `PULSE_HOME`, else `~/.pulse`. Cheap to clone, and need not exist yet.
#[derive(Debug, Clone)]
pub struct Home {
    root: PathBuf,
    env: Environment,
}

impl Home {
    /// Works out where the home is, without touching the disk.
    pub fn locate(env: &Environment) -> Result<Self> {
        let root = match (env.var_os("PULSE_HOME"), env.user_home()) {
            (Some(chosen), _) => env.absolute(chosen),
            (None, Some(user_home)) => env.absolute(user_home).join(".pulse"),
            (None, None) => {
                return Err(Error::new("neither PULSE_HOME nor HOME is set")
                    .hint("set PULSE_HOME to the folder in which Pulse may keep its data"));
            }
        };
        Ok(Self { root, env: env.clone() })
    }

    /// Creates whatever the home still lacks. Safe to repeat.
    pub fn init(&self) -> Result<()> {
        let _lock = self.lock_files()?;
        create_private_dir(self.projects_dir())?;
        self.create_config()?;
        self.state().map(drop)
    }

    pub fn exists(&self) -> bool {
        self.root.is_dir()
    }

    /// Answers `database_newer` if a later Pulse wrote this home. Changes nothing on disk.
    pub fn check_version(&self) -> Result<()> {
        self.registry().map(drop)
    }

    /// Opens `state.sqlite`, creating it and the home if need be.
    pub fn state(&self) -> Result<State> {
        State::open(self)
    }

    pub fn env(&self) -> &Environment {
        &self.env
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn config_file(&self) -> PathBuf {
        self.root.join("config.json")
    }

    pub fn state_file(&self) -> PathBuf {
        self.root.join(state::FILE_NAME)
    }

    /// The derived index of a project; safe to delete.
    pub fn index_dir(&self, project: &ProjectId) -> PathBuf {
        self.root.join("index").join(project.as_str())
    }

    /// What belongs to a project on this machine alone, and never goes into a shared directory.
    pub fn local_dir(&self, project: &ProjectId) -> PathBuf {
        self.root.join("local").join(project.as_str())
    }

    pub fn logs_dir(&self, project: &ProjectId) -> PathBuf {
        self.root.join("logs").join(project.as_str())
    }

    /// Models, and the indexes of unregistered folders.
    pub fn cache_dir(&self) -> PathBuf {
        self.root.join("cache")
    }

    pub fn integrations_dir(&self) -> PathBuf {
        self.root.join("integrations")
    }

    pub fn backups_dir(&self) -> PathBuf {
        self.root.join("backups")
    }

    pub fn bin_dir(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// The file behind the [`Lock`] called `name`.
    pub fn lock_file(&self, name: &str) -> PathBuf {
        self.root.join("locks").join(format!("{name}.lock"))
    }

    pub(crate) fn projects_dir(&self) -> PathBuf {
        self.root.join("projects")
    }

    /// Guards every read-change-write of config, registry, manifests and knowledge. One lock for
    /// all of them leaves no order to get wrong. It is not re-entrant, and readers never take it.
    pub(crate) fn lock_files(&self) -> Result<Lock> {
        self.check_version()?;
        Lock::acquire_within(self.lock_file("files"), WRITE_PATIENCE)
    }
}
