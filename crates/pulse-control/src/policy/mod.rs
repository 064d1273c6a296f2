//! What one task may write, depend on and run. A guard rail, not a sandbox.

mod dependencies;
mod event;
mod imports;
mod review;
mod writes;

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use pulse_base::{Error, Result, read_text, yaml};
use pulse_runtimes::Change;
use pulse_store::Home;
use serde::{Deserialize, Serialize};

use self::dependencies::DependencyRules;
pub use self::review::Review;
use self::writes::WriteRules;
use crate::request::Intent;
use crate::workspace::real_path;
use crate::{Decision, Request, Workspace};

/// Source files and manifests are far smaller; a larger one is refused, not skipped.
const LARGEST_JUDGED_FILE: usize = 8 << 20;

#[derive(Debug, Clone)]
pub struct Policy {
    file: PathBuf,
    /// The task's own repositories, if they are not the one that it stands in.
    roots: Option<Vec<PathBuf>>,
    writes: WriteRules,
    dependencies: DependencyRules,
    commands: Vec<String>,
    tools: Vec<String>,
}

/// A policy as it is written. An unknown key is an error: a misspelt rule must not go unenforced.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(rename = "version")]
    format: Option<u32>,
    write: Option<Writes>,
    dependencies: Option<Lists>,
    shell: Option<Allowed>,
    tools: Option<Allowed>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Writes {
    #[serde(default, deserialize_with = "present")]
    roots: Option<Vec<String>>,
    #[serde(default, deserialize_with = "present")]
    allow: Option<Vec<String>>,
    deny: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Lists {
    /// Absent, it allows everything; present and empty, nothing.
    #[serde(default, deserialize_with = "present")]
    allow: Option<Vec<String>>,
    deny: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Allowed {
    allow: Option<Vec<String>>,
}

fn present<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<Option<Vec<String>>, D::Error> {
    Option::deserialize(reader).map(|list| Some(list.unwrap_or_default()))
}

/// Something that a policy forbids.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Violation {
    /// The policy's key, such as `write.allow`, or `protected`.
    pub rule: &'static str,
    pub path: Option<String>,
    pub problem: String,
    /// What the agent may do instead.
    pub instead: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Denied by the Pulse policy ({}): {}. {}", self.rule, self.problem, self.instead)
    }
}

impl Violation {
    fn new(rule: &'static str, problem: String, instead: impl Into<String>) -> Self {
        Self { rule, path: None, problem, instead: instead.into() }
    }

    fn at(self, path: String) -> Self {
        Self { path: Some(path), ..self }
    }
}

impl Policy {
    pub fn load(file: &Path) -> Result<Self> {
        let text = read_text(file, 1 << 20)?.ok_or_else(|| {
            Error::invalid("policy", format!("there is no policy at {}", file.display()))
                .hint("check the path")
        })?;
        Self::parse(&text, file)
    }

    /// `file` is where `text` came from, and so what an agent under this policy may not edit.
    pub fn parse(text: &str, file: &Path) -> Result<Self> {
        let written: Written = yaml::parse(text, file)?;
        pulse_base::check_format(file, written.format.unwrap_or(1), 1)?;
        let in_file = |error: Error| error.within(file.display());
        let listed = |section: Option<Allowed>| {
            let entries = section.and_then(|section| section.allow).unwrap_or_default();
            entries.iter().map(|entry| entry.trim().to_owned()).collect()
        };
        let Writes { roots, allow, deny } = written.write.unwrap_or_default();
        let beside_file = |root: &String| real_path(&file.with_file_name(root));
        Ok(Self {
            file: real_path(file),
            roots: roots.map(|roots| roots.iter().map(beside_file).collect()),
            writes: WriteRules::new(Lists { allow, deny }).map_err(in_file)?,
            dependencies: DependencyRules::new(written.dependencies.unwrap_or_default())
                .map_err(in_file)?,
            commands: listed(written.shell),
            tools: listed(written.tools),
        })
    }

    /// Judges a call under the policy in `file`, and denies it if that cannot be done.
    pub fn enforce(
        file: &Path,
        request: &Request,
        home: &Home,
        cwd: &Path,
        project: Option<&str>,
    ) -> Decision {
        if request.intent == Intent::Read {
            return Decision::NoObjection;
        }
        let judged = Self::load(file)
            .and_then(|policy| Ok(policy.judge(request, &Workspace::around(home, cwd, project)?)));
        judged.unwrap_or_else(|error| Self::fail_closed(&error))
    }

    /// The denial for a call that could not be judged.
    pub fn fail_closed(error: &Error) -> Decision {
        Decision::Deny(format!(
            "Denied because the Pulse policy could not be applied: {error}. Tell the user."
        ))
    }

    pub fn judge(&self, request: &Request, workspace: &Workspace) -> Decision {
        match self.violation(request, &workspace.about(self.roots.as_deref())) {
            Some(violation) => Decision::Deny(violation.to_string()),
            None => Decision::NoObjection,
        }
    }

    fn violation(&self, request: &Request, workspace: &Workspace) -> Option<Violation> {
        let tool = &request.tool;
        match &request.intent {
            Intent::Read => None,
            Intent::Change(changes) => {
                let mut targets = request.paths().flat_map(|path| workspace.targets(path));
                let misplaced =
                    targets.find_map(|file| self.writes.violation(&file, &self.file, workspace));
                misplaced.or_else(|| self.check_content(changes, workspace).err())
            }
            Intent::Shell { command, folder } => {
                self.shell_violation(command, folder.as_deref(), workspace)
            }
            Intent::Unknown if self.tools.contains(tool) => None,
            Intent::Unknown => Some(Violation::new(
                "tools.allow",
                format!("the policy cannot judge what {tool} would change"),
                "Use the tools that read, search and edit files, or ask the user to list this one.",
            )),
            Intent::Malformed => Some(Violation::new(
                "unreadable",
                format!("the input of {tool} could not be understood"),
                "Send a well-formed call that names each file once.",
            )),
        }
    }

    fn shell_violation(
        &self,
        command: &str,
        folder: Option<&Path>,
        workspace: &Workspace,
    ) -> Option<Violation> {
        let is_at_home = folder.is_none_or(|folder| {
            workspace
                .place_of(&workspace.target(folder))
                .is_some_and(|place| place.repository.is_own)
        });
        let problem = match self.commands.iter().any(|listed| listed == command.trim()) {
            true if is_at_home => return None,
            true => "commands may run only inside the task's repository",
            false => "the policy does not list this command, and cannot judge what it would change",
        };
        let instead = match self.commands.as_slice() {
            [] => "Use the tools that read, search and edit files.".to_owned(),
            listed => format!("You may run exactly: {}.", quoted(listed)),
        };
        Some(Violation::new("shell.allow", problem.to_owned(), instead))
    }

    /// Plays the changes through in memory, since a patch may change one file twice.
    fn check_content(&self, changes: &[Change], workspace: &Workspace) -> Result<(), Violation> {
        let mut pending: BTreeMap<PathBuf, String> = BTreeMap::new();
        let is_judged = |change: &&Change| {
            let paths = [Some(&change.path), change.moved_to.as_ref()];
            paths
                .into_iter()
                .flatten()
                .flat_map(|path| workspace.targets(path))
                .any(|file| self.dependencies.cover(&file))
        };
        if !changes.iter().any(|change| is_judged(&change)) {
            return Ok(());
        }
        for change in changes {
            let source = workspace.target(&change.path);
            let unjudged = |reason: &dyn fmt::Display| {
                let problem =
                    format!("the new content of {} cannot be checked: {reason}", change.path);
                Violation::new(
                    "dependencies",
                    problem,
                    "Read the file, then give its text exactly, or write it whole.",
                )
            };
            let before = match pending.get(&source) {
                Some(content) => content.clone(),
                None => read_text(&source, LARGEST_JUDGED_FILE)
                    .map_err(|error| unjudged(&error.message))?
                    .unwrap_or_default(),
            };
            let after = change.edit.applied_to(&before).map_err(|reason| unjudged(&reason))?;
            let destination = change.moved_to.as_ref().unwrap_or(&change.path);
            // What a moved file brings is new to the place that it comes to.
            let before = if change.moved_to.is_some() { "" } else { &before };
            for place in
                workspace.targets(destination).iter().filter_map(|file| workspace.place_of(file))
            {
                if let Some(violation) = self
                    .dependencies
                    .violations(&place, before, &after, workspace)
                    .into_iter()
                    .next()
                {
                    return Err(violation);
                }
            }
            pending.insert(workspace.target(destination), after);
        }
        Ok(())
    }
}

fn quoted<T: fmt::Display>(entries: impl IntoIterator<Item = T>) -> String {
    entries.into_iter().map(|entry| format!("`{entry}`")).collect::<Vec<_>>().join(", ")
}
