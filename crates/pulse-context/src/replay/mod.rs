//! Replays past sessions, to show what Pulse would have sent and whether the agent went there.
//!
//! Each session runs through the same code as a live one, in a scratch home, on a scratch copy of
//! the commit that it began on. The user's checkouts and home are only read.

mod find;
mod scratch;
mod turns;

use std::path::{Path, PathBuf};

use pulse_base::{Explain, Result, read_text, write_atomically};
use pulse_sessions::replay::{Replay, Session};
use pulse_sessions::steps;

use self::scratch::Scratch;
use self::turns::Player;
use crate::packet::use_weights;
use crate::{OnProgress, Pulse};

const MAX_WEIGHTS_BYTES: usize = 64 << 10;

#[derive(Debug, Clone, Default)]
pub struct ReplayRequest {
    /// Session files, or folders of them. If empty, the user's own sessions in this project.
    pub paths: Vec<PathBuf>,
    /// At most this many sessions, the latest.
    pub limit: usize,
    /// Where to write each candidate's features and outcome, to train the pointer model on.
    pub examples: Option<PathBuf>,
    /// Weights to try in place of the built-in ones.
    pub weights: Option<PathBuf>,
}

pub fn replay(pulse: &Pulse, request: &ReplayRequest, progress: OnProgress) -> Result<Replay> {
    if let Some(file) = &request.weights {
        load_weights(&pulse.env().absolute(file))?;
    }
    let mut report = Replay::default();
    let sessions = find::sessions(pulse, request, &mut report.warnings)?;
    let (scratch, mut examples) = (Scratch::new(pulse)?, String::new());
    for (done, found) in sessions.iter().enumerate() {
        progress("replaying", done as u64, sessions.len() as u64);
        let mut steps = steps::all(&found.file)?;
        let (stage, commit) = scratch.prepare(found, &mut steps)?;
        let mut player = Player::new(&stage, &found.header, done);
        let turns = player.play(&steps)?;
        if request.examples.is_some() {
            for example in &player.examples {
                examples += &(serde_json::to_string(example).cannot("write an example")? + "\n");
            }
        }
        let steps::Header { id, runtime, started_at, .. } = found.header.clone();
        report.add(Session { id, runtime: runtime.to_owned(), started_at, commit, turns });
    }
    if let Some(file) = &request.examples {
        write_atomically(pulse.env().absolute(file), examples)?;
    }
    Ok(report)
}

fn load_weights(file: &Path) -> Result<()> {
    let json = read_text(file, MAX_WEIGHTS_BYTES)?.unwrap_or_default();
    use_weights(&json).cannot(format_args!("read the weights in {}", file.display()))
}
