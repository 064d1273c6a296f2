//! Tasks on disk: a folder each, with its record, its worktrees, and a lock for whoever runs it.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pulse_base::{
    AtPath, Code, Error, Explain, Lock, Result, check_format, read_text, write_private,
};
use pulse_store::{Agent, Project};

use crate::task::{Assignment, Status, Task};
use crate::tree::Isolation;

const FORMAT: u32 = 1;
const RECORD: &str = "task.json";
const LOCK: &str = "lock";
/// Its presence asks the process that runs the task to stop.
const CANCEL: &str = "cancel";
const RECORD_LIMIT: usize = 64 << 20;
const LONGEST_DESCRIPTION: usize = 64 << 10;
/// `task list` holds a lock for an instant, to learn that nobody else does.
const GLANCE: Duration = Duration::from_millis(500);
const TIME_TO_STOP: Duration = Duration::from_secs(60);

pub struct Tasks<'a> {
    project: &'a Project,
    folder: PathBuf,
}

/// A task that this process alone may change.
pub struct Held {
    task: Mutex<Task>,
    folder: PathBuf,
    _lock: Lock,
}

impl<'a> Tasks<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self { project, folder: project.home().tasks_dir(project.id()) }
    }

    /// A task for a lead to split.
    pub fn create(&self, description: &str, lead_model: Option<String>) -> Result<Held> {
        if self.project.agents().is_empty() {
            return Err(Error::new("no repository of this project has an owner")
                .hint("add one with `pulse agent add NAME --owns REPO`"));
        }
        self.add(Task { lead_model, ..self.blank(description, Isolation::Worktree)? })
    }

    /// A task that is all one agent's.
    pub fn assign(&self, description: &str, agent: &Agent, isolation: Isolation) -> Result<Held> {
        let task = self.blank(description, isolation)?;
        let whole = Assignment::new(agent.name.clone(), task.description.clone(), Vec::new());
        self.add(Task { assignments: vec![whole], ..task })
    }

    /// The newest first, with an error in the place of each that cannot be read.
    pub fn list(&self) -> Vec<Result<Task>> {
        let mut tasks: Vec<_> = self.ids().map(|id| observe(&self.folder.join(id))).collect();
        tasks.sort_by_key(|task| Reverse(task.as_ref().ok().map(|task| task.created_at)));
        tasks
    }

    /// `name` is an id, the start of one, or `last`.
    pub fn show(&self, name: &str) -> Result<Task> {
        observe(&self.find(name)?)
    }

    pub fn hold(&self, name: &str) -> Result<Held> {
        hold(self.find(name)?, GLANCE)
    }

    /// Stops the task if it is running. Its worktrees stay, and it can still be resumed.
    pub fn cancel(&self, name: &str) -> Result<Task> {
        let folder = self.find(name)?;
        write_private(folder.join(CANCEL), "")?;
        let held = hold(folder, TIME_TO_STOP)?;
        if held.task().status == Status::Done {
            return Err(Error::new(format!("task {} is done already", held.task().id)));
        }
        held.update(|task| task.stop_as(Status::Cancelled))?;
        Ok(held.task().clone())
    }

    /// Deletes the task and its worktrees. Its branches stay, with whatever was in them.
    pub fn remove(&self, name: &str) -> Result<Task> {
        let held = self.hold(name)?;
        let (task, folder) = (held.task().clone(), held.folder.clone());
        for tree in task.assignments.iter().flat_map(|assignment| &assignment.trees) {
            tree.remove(self.project, &task.description)?;
        }
        drop(held);
        fs::remove_dir_all(&folder).at("delete", &folder)?;
        Ok(task)
    }

    fn blank(&self, description: &str, isolation: Isolation) -> Result<Task> {
        if description.trim().is_empty() || description.len() > LONGEST_DESCRIPTION {
            return Err(Error::invalid("task", "a task must be some text, of at most 64 KiB")
                .hint("say what is to be done, and name a file for the details"));
        }
        Ok(Task {
            version: FORMAT,
            id: format!("{:08x}", fastrand::u32(..)),
            description: description.trim().to_owned(),
            created_at: self.project.home().env().now(),
            status: Status::Proposed,
            isolation,
            lead_model: None,
            lead: None,
            assignments: Vec::new(),
        })
    }

    fn add(&self, task: Task) -> Result<Held> {
        let folder = self.folder.join(&task.id);
        let held =
            Held { _lock: Lock::acquire(folder.join(LOCK))?, task: Mutex::new(task), folder };
        held.update(|_| ())?;
        Ok(held)
    }

    fn ids(&self) -> impl Iterator<Item = String> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let tasks = entries.filter(|entry| entry.path().join(RECORD).exists());
        tasks.filter_map(|entry| entry.file_name().into_string().ok())
    }

    fn find(&self, name: &str) -> Result<PathBuf> {
        let ids: Vec<_> = match name {
            "last" => self.list().into_iter().flatten().take(1).map(|task| task.id).collect(),
            _ => self.ids().filter(|id| !name.is_empty() && id.starts_with(name)).collect(),
        };
        let message = match &ids[..] {
            [id] => return Ok(self.folder.join(id)),
            [] => format!("there is no task \"{name}\""),
            _ => format!("several tasks start with \"{name}\""),
        };
        Err(Error::invalid("task", message).hint("`pulse task list` shows them"))
    }
}

impl Held {
    pub fn task(&self) -> MutexGuard<'_, Task> {
        self.task.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Changes the record and saves it.
    pub(crate) fn update(&self, change: impl FnOnce(&mut Task)) -> Result<()> {
        let mut task = self.task();
        change(&mut task);
        write_private(
            self.folder.join(RECORD),
            serde_json::to_vec_pretty(&*task).cannot("save the task")?,
        )
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.folder.join(CANCEL).exists()
    }
}

fn hold(folder: PathBuf, patience: Duration) -> Result<Held> {
    let lock =
        Lock::acquire_within(folder.join(LOCK), patience).map_err(|error| match error.code {
            Code::Busy => {
                Error::coded(Code::Busy, "the task is running").hint("`pulse task cancel` stops it")
            }
            _ => error,
        })?;
    // Whoever was asked to stop is gone.
    let _ = fs::remove_file(folder.join(CANCEL));
    Ok(Held { task: Mutex::new(read(&folder)?), folder, _lock: lock })
}

/// A task that says it is running, with nobody holding its lock, was killed.
fn observe(folder: &Path) -> Result<Task> {
    let unheld = Lock::try_acquire(folder.join(LOCK))?;
    let mut task = read(folder)?;
    if task.status == Status::Running && unheld.is_some() {
        task.stop_as(Status::Interrupted);
    }
    Ok(task)
}

fn read(folder: &Path) -> Result<Task> {
    let file = folder.join(RECORD);
    let text = read_text(&file, RECORD_LIMIT)?.unwrap_or_default();
    let unreadable = || format!("read {}", file.display());
    let record: serde_json::Value = serde_json::from_str(&text).cannot(unreadable())?;
    check_format(
        &file,
        record["version"].as_u64().unwrap_or(0).try_into().unwrap_or(u32::MAX),
        FORMAT,
    )?;
    serde_json::from_value(record).cannot(unreadable())
}
