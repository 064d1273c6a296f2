//! What the developer is doing now, joined to the project's files and knowledge.

mod failure;
mod insights;
mod now;
mod now_text;
mod report;

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use pulse_activity::{
    CommandLine, Event, Finished, Heat, HeatRules, History, Recorder, Recording, Source,
};
use pulse_base::{Code, Result};
use pulse_index::Boost;
use pulse_store::State;

pub use self::failure::{Failure, Frame};
pub use self::insights::Insight;
pub use self::now::{FileName, Now};
pub use self::report::{Period, RepoWork, Report};
use crate::Pulse;

/// Reading never waits for a writer, only for a database that is being created.
const BUSY_TIMEOUT: Duration = Duration::from_millis(250);
const MAX_BOOSTS: usize = 40;

/// A project's recorded commands, saves and failures.
pub struct Activity<'a> {
    pub(crate) pulse: &'a Pulse,
}

impl Activity<'_> {
    /// Notes a command that the agent ran here. Does nothing until activity is turned on.
    pub fn record_agent_command(
        &self,
        command: &str,
        exit_code: i32,
        output: &str,
        duration: Option<Duration>,
    ) -> Result<()> {
        let finished = Finished { line: CommandLine(command.trim_start()), exit_code, duration };
        match self.agent_recorder().command(finished, || Some(output.to_owned())) {
            Err(error) if error.code != Code::NoProject => Err(error),
            _ => Ok(()),
        }
    }

    /// Notes a file that the agent wrote. Does nothing until activity is turned on.
    pub fn record_agent_edit(&self, file: &Path) -> Result<()> {
        self.agent_recorder()
            .saves(self.pulse.location(), &[self.pulse.env().absolute(file)])
            .map(drop)
    }

    /// The project's events from `start` on, oldest first.
    pub fn since(&self, start: Timestamp) -> Result<Vec<Event>> {
        self.read_history(|history| history.since(start))
    }

    /// Empty if the history cannot be read; `doctor` reports that.
    pub(crate) fn heat_boosts(&self) -> Vec<Boost> {
        let files = self.heat().unwrap_or_default().files.into_iter().take(MAX_BOOSTS);
        let boosts = files.map(|file| Boost {
            repo: file.repo,
            path: file.path,
            // Nearly linear for low heat, and at most 1, as the index requires.
            strength: (1.0 - (-2.0 * file.heat).exp()) as f32,
        });
        boosts.collect()
    }

    fn heat(&self) -> Result<Heat> {
        let (rules, now) = (HeatRules::new(self.pulse.settings()), self.pulse.env().now());
        let events = self.read_history(|history| history.warm_since(rules.horizon(now)))?;
        Ok(Heat::of(&events, &rules, now))
    }

    /// Where nothing was ever recorded, this costs one failed `open` and no database.
    fn read_history<T: Default>(&self, read: impl FnOnce(&History) -> Result<T>) -> Result<T> {
        if Recording::read(self.pulse.home())? == Recording::Unused {
            return Ok(T::default());
        }
        let state = State::open_within(self.pulse.home(), BUSY_TIMEOUT)?;
        read(&History::new(
            &state,
            self.pulse.project().id(),
            self.pulse.settings(),
            self.pulse.env().now(),
        ))
    }

    fn agent_recorder(&self) -> Recorder<'_> {
        let project = Some(self.pulse.project().id().as_str());
        Recorder { project, ..Recorder::new(self.pulse.home(), Source::Agent) }
    }
}
