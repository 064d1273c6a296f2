//! Withholds context from a random share of sessions, so that they can be compared with the rest.

use std::time::Instant;

use pulse_base::Result;
use pulse_sessions::log::{Group, Occasion};
use xxhash_rust::xxh3::xxh3_64;

use super::ledger::{Ledger, Update};
use super::{Delivery, Session};

impl Session<'_> {
    /// It depends on the session's id alone, which its subagents and branches share.
    pub(super) fn group(&self) -> Option<Group> {
        let percent = u64::from(self.pulse.settings().holdout_percent);
        let is_withheld = || xxh3_64(self.key.id.as_bytes()) % 100 < percent;
        (percent > 0 && self.is_logged())
            .then(|| if is_withheld() { Group::Withheld } else { Group::Served })
    }

    pub(super) fn is_withheld(&self) -> bool {
        self.group() == Some(Group::Withheld)
    }

    /// Delivers nothing, but logs the occasion and keeps the session listed as active.
    pub(super) fn withhold(&self, occasion: Occasion, prompt: Option<&str>) -> Result<Delivery> {
        let noted = Ledger::open(self.pulse, &self.key)?.write(&Update::default());
        let logged = self.log_silence(occasion, prompt, Instant::now());
        Ok(Delivery { fault: noted.and(logged).err(), ..Delivery::default() })
    }
}
