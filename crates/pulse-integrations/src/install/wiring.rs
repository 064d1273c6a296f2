//! The makings of a runtime's entries: where they go, and the commands that they name.

use std::path::{Path, PathBuf};
use std::time::Duration;

use pulse_base::{Checkout, Environment};
use pulse_runtimes::EventKind;
use pulse_store::Home;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Entry, Format, SettingsFile};
use crate::executable;
use crate::{Adapter, Scope};

/// What a host is told to wait. The hook's own deadline comes well before.
const TIMEOUT: Duration = Duration::from_secs(10);
/// Hosts hold up their exit for no longer.
const TIMEOUT_AT_END: Duration = Duration::from_secs(3);

/// Where an agent is connected, and the choices made then.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Site {
    /// The agent's own settings folder.
    pub(crate) folder: PathBuf,
    /// Whether a variable chose that folder.
    pub(crate) moved: bool,
    /// The repository's main checkout, at local scope.
    pub(crate) repo: Option<PathBuf>,
    pub(crate) allow_tools: bool,
}

impl Site {
    pub(crate) fn has_vanished(&self) -> bool {
        self.repo.as_ref().is_some_and(|root| !root.exists())
    }

    pub(crate) fn scope(&self) -> Scope {
        if self.repo.is_some() { Scope::Local } else { Scope::User }
    }
}

pub(crate) struct Wiring<'a> {
    pub(crate) adapter: &'static Adapter,
    pub(crate) site: &'a Site,
    pub(crate) env: &'a Environment,
    pub(crate) home: String,
    pub(crate) executable: String,
}

impl<'a> Wiring<'a> {
    pub(crate) fn new(home: &'a Home, adapter: &'static Adapter, site: &'a Site) -> Self {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let executable = text(&executable::path(home));
        Self { adapter, site, env: home.env(), home: text(home.root()), executable }
    }

    pub(crate) fn entries(&self) -> Vec<Entry> {
        (self.adapter.entries)(self)
    }

    /// The home is spelled out, since the agent may be started without `PULSE_HOME`.
    pub(crate) fn hook_arguments(&self) -> Vec<&str> {
        let mut arguments = vec!["hook", self.adapter.name(), "--home", &self.home];
        if self.site.scope() != self.adapter.default_scope() {
            arguments.extend(["--scope", "user"]);
        }
        arguments
    }

    /// The hook as a command line for the system's shell.
    pub(crate) fn hook_line(&self) -> String {
        let words = [vec![self.executable.as_str()], self.hook_arguments()].concat();
        if cfg!(windows) {
            let quoted = words.iter().map(|word| format!("'{}'", word.replace('\'', "''")));
            return format!("& {}", quoted.collect::<Vec<_>>().join(" "));
        }
        // Only a NUL cannot be quoted, and no path holds one.
        shlex::try_join(words).unwrap_or_default()
    }

    /// A group under `hooks` for each of the runtime's events, given how it writes a handler.
    pub(crate) fn hooks(
        &self,
        file: &SettingsFile,
        handler: impl Fn(Duration) -> Value,
    ) -> Vec<Entry> {
        let name = self.adapter.name();
        let signs = vec![format!("hook {name} --home"), format!("pulse hook {name}")];
        let groups = self.adapter.runtime.hook_events.iter().map(|event| {
            let timeout = if event.kind == EventKind::End { TIMEOUT_AT_END } else { TIMEOUT };
            let group = self.adapter.runtime.hook_group(event, handler(timeout));
            file.item(&["hooks", event.name], group).known_by(signs.clone())
        });
        groups.collect()
    }

    /// The MCP server as most hosts describe one, after the host's own `fields`.
    pub(crate) fn mcp_server(&self, mut fields: Value) -> Value {
        fields["command"] = json!(self.executable);
        fields["args"] = json!(["mcp"]);
        fields["env"] = json!({"PULSE_HOME": self.home});
        fields
    }

    /// A file in the agent's settings folder.
    pub(crate) fn file(&self, relative: &str, format: Format) -> SettingsFile {
        SettingsFile::new(self.site.folder.join(relative).components().collect(), format)
    }

    /// A file there that is Pulse's from end to end.
    pub(crate) fn own_file(&self, relative: &str, content: &str) -> Entry {
        self.file(relative, Format::Text).key(&[], json!(content))
    }

    /// Tells a plugin which Pulse to call.
    pub(crate) fn connection_file(&self, relative: &str) -> Entry {
        let connection = json!({"executable": self.executable, "home": self.home});
        self.own_file(relative, &format!("{connection:#}\n"))
    }

    /// A plugin that has a folder to itself.
    pub(crate) fn plugin(&self, folder: &str, files: &[(&str, &str)]) -> Vec<Entry> {
        let files =
            files.iter().map(|(name, text)| self.own_file(&format!("{folder}/{name}"), text));
        [self.connection_file(&format!("{folder}/connection.json"))]
            .into_iter()
            .chain(files)
            .collect()
    }

    /// Keeps a file of the repository out of `git status`, on this machine only.
    pub(crate) fn hide_from_git(&self, relative: &str) -> Option<Entry> {
        let checkout = Checkout::at(self.site.repo.as_ref()?)?;
        let exclude = checkout.common_dir.join("info").join("exclude");
        Some(SettingsFile::new(exclude, Format::Lines).item(&[], json!(format!("/{relative}"))))
    }
}
