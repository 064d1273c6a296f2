//! Commands that record the developer's activity, and report on it.

pub(super) mod capture;
mod clipboard;
pub(super) mod history;
pub(super) mod insights;
pub(super) mod now;
pub(super) mod report;
pub(crate) mod shell;
mod time;

use pulse_activity::{Recorder, Source};
use pulse_store::Home;

use crate::invocation::Invocation;

fn recorder<'a>(home: &'a Home, source: Source, invocation: &'a Invocation) -> Recorder<'a> {
    let Invocation { project, repo, .. } = invocation;
    Recorder { home, source, project: project.as_deref(), repo: repo.as_deref() }
}
