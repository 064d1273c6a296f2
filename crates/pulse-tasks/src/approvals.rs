//! The check commands that this user has approved. They are stored locally, because anyone on the
//! team can edit the manifest.

use std::collections::BTreeMap;
use std::path::PathBuf;

use pulse_base::{Error, Explain, Lock, Result, check_format, read_text, write_private};
use pulse_store::{Agent, Project};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const MAX_FILE_BYTES: usize = 1 << 20;

pub struct Approvals<'a>(pub &'a Project);

#[derive(Serialize, Deserialize)]
struct Approved {
    version: u32,
    /// The approved command, by agent name.
    checks: BTreeMap<String, String>,
}

impl Approvals<'_> {
    /// The agent's check command, unless exactly that command has been approved.
    pub fn pending<'a>(&self, agent: &'a Agent) -> Result<Option<&'a str>> {
        let approved = self.read()?.checks.remove(agent.name.as_str());
        Ok(agent.check.as_deref().filter(|check| Some(*check) != approved.as_deref()))
    }

    pub fn approve(&self, agent: &Agent) -> Result<()> {
        let _lock = Lock::acquire(self.0.home().lock_file("approved-checks"))?;
        let mut approved = self.read()?;
        approved.checks.remove(agent.name.as_str());
        approved.checks.extend(agent.check.clone().map(|check| (agent.name.to_string(), check)));
        let json = serde_json::to_vec_pretty(&approved).cannot("record the approval")?;
        write_private(self.file(), json)
    }

    pub fn require(&self, agent: &Agent) -> Result<()> {
        let (Some(check), name) = (self.pending(agent)?, &agent.name) else { return Ok(()) };
        Err(Error::new(format!("you have not approved the check command of {name}: {check:?}"))
            .hint(format!("if it is safe to run, say so with `pulse agent approve {name}`")))
    }

    fn read(&self) -> Result<Approved> {
        let file = self.file();
        let Some(text) = read_text(&file, MAX_FILE_BYTES)? else {
            return Ok(Approved { version: FORMAT, checks: BTreeMap::new() });
        };
        let approved: Approved =
            serde_json::from_str(&text).cannot(format!("read {}", file.display()))?;
        check_format(&file, approved.version, FORMAT)?;
        Ok(approved)
    }

    fn file(&self) -> PathBuf {
        self.0.home().approved_checks_file(self.0.id())
    }
}
