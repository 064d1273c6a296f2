//! `pulse task`.

use clap::Subcommand;
use pulse_base::Result;
use pulse_base::units::{ago, number};
use pulse_tasks::Tasks;

use super::execute::execute;
use super::report::{Report, status};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Text, accent, dim};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Split a task among the agents that own the repositories, and run it in worktrees
    Run {
        /// What to do; `-` reads it from standard input
        task: String,
        /// The model of the lead, the agent that splits the task
        #[arg(long)]
        model: Option<String>,
        /// Approve the lead's plan without being asked
        #[arg(short, long)]
        yes: bool,
    },
    /// List tasks, the newest first
    List,
    /// Show a task's progress, checks, tokens and diffs
    Show {
        /// Its id, the start of one, or `last`
        #[arg(default_value = "last")]
        task: String,
    },
    /// Continue from the last finished stage
    Resume {
        #[arg(default_value = "last")]
        task: String,
        /// Approve the lead's plan without being asked
        #[arg(short, long)]
        yes: bool,
    },
    /// Stop a task, and keep its worktrees
    Cancel { task: String },
    /// Delete a task and its worktrees, and keep its branches
    Remove { task: String },
}

pub(crate) fn run(command: Command, invocation: &Invocation) -> Result<Exit> {
    let location = invocation.location()?;
    let tasks = Tasks::of(&location.project);
    match command {
        Command::Run { task, model, yes } => {
            let locked = tasks.create(&invocation.text_or_stdin(task)?, model)?;
            execute(&locked, &location, yes, invocation)
        }
        Command::Resume { task, yes } => execute(&tasks.lock(&task)?, &location, yes, invocation),
        Command::List => list(&tasks, invocation),
        Command::Show { task } => {
            let task = tasks.show(&task)?;
            let report = Report::of(&task, invocation);
            invocation.print(&report, |page| {
                report.render(page);
                report.render_diffs(page);
            })
        }
        Command::Cancel { task } => {
            let task = tasks.cancel(&task)?;
            invocation.done(&task, Text::from("Cancelled ") + accent(&task.id))
        }
        Command::Remove { task } => {
            let task = tasks.remove(&task)?;
            invocation.done(&task, Text::from("Removed ") + accent(&task.id))
        }
    }
}

fn list(tasks: &Tasks, invocation: &Invocation) -> Result<Exit> {
    let readable = |task: Result<_>| task.inspect_err(|error| invocation.warn(error)).ok();
    let tasks: Vec<_> = tasks.list().into_iter().filter_map(readable).collect();
    invocation.print(&tasks, |page| {
        if tasks.is_empty() {
            return page.next("No tasks. Start one with", "pulse task run TASK");
        }
        let rows = tasks.iter().map(|task| {
            let started = dim(ago(task.created_at, invocation.env.now()));
            let tokens = number(task.usage().total()).into();
            [accent(&task.id), status(task.status), started, tokens, (&task.description).into()]
        });
        page.table(["task", "status", "started", "tokens", "description"], rows);
    })
}
