//! What the user has agreed to have recorded.
//!
//! The answer is a small file, not a row: hooks ask before they open the database, and a pause
//! must outlive a database that is repaired or deleted.

use pulse_base::{Error, Explain, Result, check_format, read_text, write_private};
use pulse_store::Home;
use serde::{Deserialize, Serialize};

use crate::Source;

const FORMAT: u32 = 1;
const MAX_FILE_BYTES: usize = 4096;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Recording {
    /// Nothing was ever recorded, so there is nothing to read.
    Unused,
    /// Only what the user asks for: `capture`, `watch` and an editor's focus.
    OnRequest,
    /// The shell's and the agents' commands too.
    On,
    Paused,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    recording: Recording,
}

impl Recording {
    pub fn read(home: &Home) -> Result<Self> {
        let file = home.activity_file();
        let Some(text) = read_text(&file, MAX_FILE_BYTES)? else { return Ok(Self::Unused) };
        let stored: Stored = serde_json::from_str(&text).map_err(|cause| {
            Error::new(format!("{} is damaged: {cause}", file.display()))
                .hint("run `pulse activity resume` or `pulse activity pause` to write it again")
        })?;
        check_format(&file, stored.version, FORMAT)?;
        Ok(stored.recording)
    }

    pub fn write(self, home: &Home) -> Result<()> {
        home.check_version()?;
        let stored = Stored { version: FORMAT, recording: self };
        write_private(
            home.activity_file(),
            serde_json::to_string(&stored).cannot("write the switch")? + "\n",
        )
    }

    /// Turns recording on, unless the user has paused it.
    pub fn turn_on(home: &Home) -> Result<()> {
        match Self::read(home)? {
            Self::Unused | Self::OnRequest => Self::On.write(home),
            Self::On | Self::Paused => Ok(()),
        }
    }

    /// Whether an event from `source` may be recorded. The first such event also updates the file.
    pub fn admits(home: &Home, source: Source) -> Result<bool> {
        match (Self::read(home)?, source) {
            (Self::Paused, _) => Ok(false),
            (Self::On, _) => Ok(true),
            (_, Source::Agent) => Ok(false),
            // Shell events come from a line that the user put in a start-up file, which is consent.
            (_, Source::Shell) => Self::On.write(home).map(|()| true),
            (Self::Unused, _) => Self::OnRequest.write(home).map(|()| true),
            (Self::OnRequest, _) => Ok(true),
        }
    }
}
