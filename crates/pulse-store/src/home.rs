//! The folder in which Pulse keeps its data, and the paths inside it.

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pulse_base::{Environment, Error, Lock, Result, create_private_dir};

use crate::{ProjectId, State};

/// Writers hold the lock for milliseconds, so this is reached only if the holder is suspended.
const WRITE_LOCK_TIMEOUT: Duration = Duration::from_secs(60);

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

    /// Fails with `database_newer` if a later Pulse wrote this home. Changes nothing on disk.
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

    /// Global settings and prices.
    pub fn config_file(&self) -> PathBuf {
        self.root.join("config.json")
    }

    /// This machine's projects, and where their repositories are.
    pub fn registry_file(&self) -> PathBuf {
        self.root.join("registry.json")
    }

    pub fn state_file(&self) -> PathBuf {
        self.root.join("state.sqlite")
    }

    /// Exists while Pulse is paused.
    pub fn pause_marker(&self) -> PathBuf {
        self.root.join("paused")
    }

    /// Which kinds of activity are recorded.
    pub fn activity_file(&self) -> PathBuf {
        self.root.join("activity.json")
    }

    /// Feedback on session analyses.
    pub fn feedback_file(&self) -> PathBuf {
        self.root.join("feedback.json")
    }

    /// The token with which editors authenticate to `pulse watch`.
    pub fn watch_token_file(&self) -> PathBuf {
        self.root.join("watch-token")
    }

    /// The derived index of a project; safe to delete.
    pub fn index_dir(&self, project: &ProjectId) -> PathBuf {
        self.root.join("index").join(project.as_str())
    }

    /// A project's session logs.
    pub fn logs_dir(&self, project: &ProjectId) -> PathBuf {
        self.root.join("logs").join(project.as_str())
    }

    /// A project's tasks and their worktrees.
    pub fn tasks_dir(&self, project: &ProjectId) -> PathBuf {
        self.root.join("tasks").join(project.as_str())
    }

    /// A project's files that stay on this machine, even when its directory is shared.
    pub fn local_dir(&self, project: &ProjectId) -> PathBuf {
        self.root.join("local").join(project.as_str())
    }

    /// The links between repositories that were last discovered. The number is the format's version.
    pub fn links_file(&self, project: &ProjectId) -> PathBuf {
        self.local_dir(project).join("links-1.jsonl")
    }

    /// The components, purposes and test commands that were derived from the code.
    pub fn derived_parts_file(&self, project: &ProjectId) -> PathBuf {
        self.local_dir(project).join("parts-1.json")
    }

    /// What agents' edits have broken in other repositories, for their hooks to tell them.
    pub fn broken_uses_file(&self, project: &ProjectId) -> PathBuf {
        self.local_dir(project).join("broken-uses-1.json")
    }

    /// The cache of a project's declarations, references and links; safe to delete.
    pub fn graph_dir(&self, project: &ProjectId) -> PathBuf {
        self.root.join("cache").join("graph").join(project.as_str())
    }

    /// The check commands that the user has allowed to run.
    pub fn approved_checks_file(&self, project: &ProjectId) -> PathBuf {
        self.local_dir(project).join("approved-checks.json")
    }

    pub fn watch_status_file(&self, project: &ProjectId) -> PathBuf {
        self.local_dir(project).join("watch.json")
    }

    /// Marks a `state` of the background refresh, such as `requested`.
    pub fn refresh_marker(&self, project: &ProjectId, state: &str) -> PathBuf {
        self.local_dir(project).join(format!("refresh-{state}"))
    }

    /// The embedding model and ONNX Runtime.
    pub fn models_dir(&self) -> PathBuf {
        self.root.join("cache").join("models")
    }

    /// The indexes of folders that belong to no project.
    pub fn folder_indexes_dir(&self) -> PathBuf {
        self.root.join("cache").join("folders")
    }

    /// The files of `pulse code`.
    pub fn code_dir(&self) -> PathBuf {
        self.root.join("code")
    }

    pub fn code_sessions_dir(&self) -> PathBuf {
        self.code_dir().join("sessions")
    }

    /// The folders whose configuration `pulse code` trusts.
    pub fn code_trust_file(&self) -> PathBuf {
        self.code_dir().join("trusted.json")
    }

    /// The prompts typed into `pulse code`.
    pub fn code_history_file(&self) -> PathBuf {
        self.code_dir().join("history")
    }

    /// Records of what was installed into each runtime.
    pub fn integrations_dir(&self) -> PathBuf {
        self.root.join("integrations")
    }

    /// The log of hook failures.
    pub fn faults_file(&self) -> PathBuf {
        self.integrations_dir().join("faults.jsonl")
    }

    /// Created when a session is compacted, and deleted at the session's next prompt.
    pub fn compaction_marker(&self, session_hash: u64) -> PathBuf {
        self.integrations_dir().join(format!("compressed-{session_hash:016x}"))
    }

    /// Copies of runtimes' settings files, taken before Pulse changed them.
    pub fn backups_dir(&self) -> PathBuf {
        self.root.join("backups")
    }

    pub fn bin_dir(&self) -> PathBuf {
        self.root.join("bin")
    }

    /// The copy of the executable that hooks run.
    pub fn executable_file(&self) -> PathBuf {
        self.bin_dir().join(format!("pulse{EXE_SUFFIX}"))
    }

    /// Describes [`Self::executable_file`].
    pub fn executable_info_file(&self) -> PathBuf {
        self.bin_dir().join("pulse.json")
    }

    /// The file behind the [`Lock`] called `name`.
    pub fn lock_file(&self, name: &str) -> PathBuf {
        self.root.join("locks").join(format!("{name}.lock"))
    }

    pub(crate) fn projects_dir(&self) -> PathBuf {
        self.root.join("projects")
    }

    /// Guards every update of config, registry, manifests and knowledge. With one lock for all of
    /// them there is no lock order to get wrong. It is not re-entrant, and readers never take it.
    pub(crate) fn lock_files(&self) -> Result<Lock> {
        self.check_version()?;
        Lock::acquire_within(self.lock_file("files"), WRITE_LOCK_TIMEOUT)
    }
}
