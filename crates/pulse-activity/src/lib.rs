//! What the developer is doing now: events, heat and failures.
//!
//! Commands, saves and changes of focus go into a bounded [`History`], already masked. [`Heat`] and
//! [`Insight`]s are computed from it when they are read. This crate never knows which shell ran a
//! command, or what a packet looks like.

pub mod capture;
mod command_line;
mod event;
mod git;
mod heat;
mod history;
mod insights;
mod output;
mod prompt;
mod recorder;
mod recording;
mod resolver;
mod run;
mod since;

pub use command_line::CommandLine;
pub(crate) use event::Origin;
pub use event::{Event, Kind, Place, Source};
pub use git::{ChangedFile, Commit, changed_files, commits};
pub use heat::{Heat, HeatRules, HotFailure, HotFile};
pub use history::History;
pub use insights::{FixFile, Insight, insights};
pub use output::{OUTPUT_READ, from_scrollback, tail};
pub use prompt::speaks_of_trouble;
pub use recorder::{Finished, Recorded, Recorder};
pub use recording::Recording;
pub use resolver::modified_at;
pub(crate) use run::Run;
pub use since::parse_since;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(9);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
