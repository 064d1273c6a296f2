//! What the developer is doing now, joined to the project's files and knowledge.

mod checkouts;
mod failure;
mod insights;
mod now;
mod now_text;
mod places;
mod recorder;
mod report;

use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use pulse_activity::{CommandLine, Event, Heat, HeatRules, History, Recording, Source};
use pulse_base::{Code, Result};
use pulse_index::{Boost, Signal, Target};
use pulse_store::State;

pub use self::checkouts::{ChangedFile, Commit};
pub use self::failure::{Failure, Frame};
pub use self::insights::Insight;
pub use self::now::{FileName, Now};
pub use self::recorder::{Finished, Recorded, Recorder};
pub use self::report::{Period, RepoWork, Report};
use crate::Pulse;

/// Reading never waits for a writer, only for a database that is being created.
const PATIENCE: Duration = Duration::from_millis(250);
const MOST_BOOSTS: usize = 40;

impl Pulse {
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
        self.agent_recorder().saves(self.location(), &[self.env().absolute(file)]).map(drop)
    }

    /// The project's events from `start` on, oldest first.
    pub fn activity_since(&self, start: Timestamp) -> Result<Vec<Event>> {
        self.read_history(|history| history.since(start))
    }

    /// Ranking goes on without heat that cannot be read; `doctor` reports the database.
    pub(crate) fn heat_boosts(&self) -> Vec<Boost> {
        let files = self.heat().unwrap_or_default().files.into_iter().take(MOST_BOOSTS);
        let boosts = files.map(|file| Boost {
            signal: Signal::Heat,
            target: Target::File(file.repo, file.path),
            // Nearly linear while faint, and never past the index's 1.
            strength: (1.0 - (-2.0 * file.heat).exp()) as f32,
        });
        boosts.collect()
    }

    fn heat(&self) -> Result<Heat> {
        let (rules, now) = (HeatRules::new(self.settings()), self.env().now());
        let events = self.read_history(|history| history.warm_since(rules.horizon(now)))?;
        Ok(Heat::of(&events, &rules, now))
    }

    /// Where nothing was ever recorded, this costs one failed `open` and no database.
    fn read_history<T: Default>(&self, read: impl FnOnce(&History) -> Result<T>) -> Result<T> {
        if Recording::read(self.home())? == Recording::Unused {
            return Ok(T::default());
        }
        let state = State::open_within(self.home(), PATIENCE)?;
        read(&History::new(&state, self.project().id(), self.settings(), self.env().now()))
    }

    fn agent_recorder(&self) -> Recorder<'_> {
        let project = Some(self.project().id().as_str());
        Recorder { project, ..Recorder::new(self.home(), Source::Agent) }
    }
}
