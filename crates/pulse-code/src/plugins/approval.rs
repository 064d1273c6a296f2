//! Asks the user before a shell command, or a write outside the project's repositories.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use pulse_base::real_path;
use pulse_runtimes::is_protected_name;

use crate::config::format::Allowed;
use crate::engine::Run;
use crate::frontend::Consent;
use crate::plugin::{Denial, Plugin, Verdict};
use crate::tool::Action;
use crate::workspace::AgentWorkspace;

pub(super) struct Approval {
    allowed: Allowed,
    repositories: Vec<PathBuf>,
    pulse_home: PathBuf,
}

impl Approval {
    pub(super) fn new(workspace: &AgentWorkspace, by_caller: &Allowed) -> Self {
        let mut allowed = by_caller.clone();
        workspace.configs.iter().for_each(|file| allowed.widen(&file.config.allow));
        let pulse_home = real_path(workspace.home.root());
        Self { allowed, repositories: workspace.repositories(), pulse_home }
    }

    fn is_routine_write(&self, path: &Path) -> bool {
        // Writing such a file can make code run, so it needs approval like a shell command.
        let can_run_code = |part: &std::ffi::OsStr| is_protected_name(&part.to_string_lossy());
        self.repositories.iter().any(|repository| {
            let is_in_pulse_home =
                path.starts_with(&self.pulse_home) && self.pulse_home.starts_with(repository);
            !is_in_pulse_home
                && path.strip_prefix(repository).is_ok_and(|rest| !rest.iter().any(can_run_code))
        })
    }

    fn is_listed(&self, command: &str, cwd: &Path) -> bool {
        self.allowed.commands.iter().any(|listed| listed.trim() == command.trim())
            && self.repositories.iter().any(|repository| cwd.starts_with(repository))
    }
}

#[async_trait]
impl Plugin for Approval {
    fn name(&self) -> &str {
        "approval"
    }

    async fn permit(&self, run: &Run<'_>, action: &Action<'_>) -> Verdict {
        let Allowed { shell, write_outside, .. } = self.allowed;
        let (what, flag) = match *action {
            Action::Shell { command, cwd } if !shell && !self.is_listed(command, cwd) => {
                ("a shell command", "--allow-shell")
            }
            Action::Write { path, .. } if !write_outside && !self.is_routine_write(path) => {
                ("a write outside the project's own files", "--allow-write-outside")
            }
            _ => return Ok(()),
        };
        match run.frontend.approve(action).await {
            Consent::Given => Ok(()),
            Consent::Refused => Err(Denial("the user declined this.".into())),
            Consent::NobodyToAsk => Err(Denial(format!(
                "{what} needs the user's approval, and there is nobody to ask. They can pass {flag}."
            ))),
        }
    }
}
