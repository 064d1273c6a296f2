//! The agent's own list of things to do, saved with the session.

use std::collections::HashSet;

use async_trait::async_trait;
use pulse_base::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::conversation::Message;
use crate::engine::{Compaction, Run};
use crate::plugin::{Plugin, Registry};
use crate::session::Session;
use crate::tool::{ToolError, ToolOutput, Typed};

const KEY: &str = "tasks";

pub(super) struct TaskList;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub id: String,
    pub title: String,
    pub status: TaskStatus,
    details: Option<String>,
    dependencies: Vec<String>,
    blocked_reason: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TaskStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
    Blocked,
}

impl Session {
    pub fn tasks(&self) -> Vec<Task> {
        self.recall(KEY).unwrap_or_default()
    }
}

#[async_trait]
impl Plugin for TaskList {
    fn name(&self) -> &str {
        "task-tracking"
    }

    async fn initialize(&self, registry: &mut Registry) -> Result<()> {
        registry.add_typed::<Create>();
        registry.add_typed::<Get>();
        registry.add_typed::<List>();
        registry.add_typed::<Update>();
        Ok(())
    }

    async fn on_compacted(&self, run: &Run<'_>, _: &Compaction) {
        let open =
            run.session.tasks().into_iter().filter(|task| task.status != TaskStatus::Completed);
        let lines: String = open.map(|task| format!("\n{}. {}", task.id, task.title)).collect();
        if !lines.is_empty()
            && let Err(error) =
                run.session.push(Message::context(format!("Your open tasks:{lines}")))
        {
            run.warn(error);
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Fields {
    details: Option<String>,
    status: Option<TaskStatus>,
    /// The ids of the tasks that come first.
    dependencies: Option<Vec<String>>,
    blocked_reason: Option<String>,
}

/// Add a task to your list, for work of several steps.
#[derive(Deserialize, JsonSchema)]
struct Create {
    title: String,
    #[serde(flatten)]
    fields: Fields,
}

impl Typed for Create {
    const NAME: &str = "task_create";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let mut tasks = run.main_session.tasks();
        let index = tasks.len();
        tasks.push(Task { id: (index + 1).to_string(), title: self.title, ..Task::default() });
        self.fields.save(tasks, index, run)
    }
}

/// Change a task, as when you start or finish it.
#[derive(Deserialize, JsonSchema)]
struct Update {
    id: String,
    title: Option<String>,
    #[serde(flatten)]
    fields: Fields,
}

impl Typed for Update {
    const NAME: &str = "task_update";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let mut tasks = run.main_session.tasks();
        let index = index_of(&tasks, &self.id)?;
        if let Some(title) = self.title {
            tasks[index].title = title;
        }
        self.fields.save(tasks, index, run)
    }
}

/// Show one task.
#[derive(Deserialize, JsonSchema)]
struct Get {
    id: String,
}

impl Typed for Get {
    const NAME: &str = "task_get";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let tasks = run.main_session.tasks();
        as_json(&tasks[index_of(&tasks, &self.id)?])
    }
}

/// List your tasks.
#[derive(Deserialize, JsonSchema)]
struct List {
    statuses: Option<Vec<TaskStatus>>,
}

impl Typed for List {
    const NAME: &str = "task_list";

    async fn act(self, run: &Run<'_>) -> ToolOutput {
        let (mut tasks, wanted) = (run.main_session.tasks(), self.statuses.unwrap_or_default());
        tasks.retain(|task| wanted.is_empty() || wanted.contains(&task.status));
        as_json(&tasks)
    }
}

impl Fields {
    fn save(self, mut tasks: Vec<Task>, index: usize, run: &Run<'_>) -> ToolOutput {
        reject_cycle(&tasks, index, self.dependencies.iter().flatten().collect())?;
        let task = &mut tasks[index];
        task.status = self.status.unwrap_or(task.status);
        task.details = self.details.or(task.details.take());
        task.dependencies = self.dependencies.unwrap_or(task.dependencies.clone());
        let reason = self.blocked_reason.or(task.blocked_reason.take());
        task.blocked_reason = reason.filter(|_| task.status == TaskStatus::Blocked);
        run.main_session.remember(KEY, &tasks)?;
        as_json(&tasks[index])
    }
}

fn reject_cycle<'a>(
    tasks: &'a [Task],
    index: usize,
    mut needed: Vec<&'a String>,
) -> Result<(), ToolError> {
    let mut visited = HashSet::new();
    while let Some(id) = needed.pop() {
        let reached = index_of(tasks, id)?;
        if reached == index {
            return Err(ToolError::new("The task would wait for itself."));
        }
        if visited.insert(reached) {
            needed.extend(&tasks[reached].dependencies);
        }
    }
    Ok(())
}

fn index_of(tasks: &[Task], id: &str) -> Result<usize, ToolError> {
    let index = tasks.iter().position(|task| task.id == id);
    index.ok_or_else(|| ToolError(format!("There is no task {id}. `task_list` shows them.")))
}

fn as_json(value: &impl Serialize) -> ToolOutput {
    serde_json::to_string(value).map_err(ToolError::new)
}
