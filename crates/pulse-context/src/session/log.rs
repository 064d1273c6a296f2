//! Writes each delivery to the session log, in the detail that the `transcript` setting allows.

use std::time::Instant;

use pulse_base::Result;
use pulse_sessions::log::{self, Entry, Mode, Occasion};
use pulse_store::Transcript;

use super::Session;
use crate::text::Mark;
use crate::{Budget, Item, Omitted, Packet, rules};

impl Session<'_> {
    pub(super) fn is_logged(&self) -> bool {
        self.pulse.settings().transcript != Transcript::Off
    }

    pub(super) fn log_start(&self, text: &str, started: Instant) -> Result<()> {
        let occasion =
            if self.key.subagent.is_some() { Occasion::Subagent } else { Occasion::Start };
        self.record(Entry { occasion, ..self.entry(text, started) })
    }

    pub(super) fn log_silence(
        &self,
        occasion: Occasion,
        prompt: Option<&str>,
        started: Instant,
    ) -> Result<()> {
        self.record(Entry {
            occasion,
            prompt: prompt.map(str::to_owned),
            ..self.entry("", started)
        })
    }

    pub(super) fn log_packet(
        &self,
        occasion: Occasion,
        prompt: Option<&str>,
        packet: &Packet,
        started: Instant,
    ) -> Result<()> {
        if !self.is_logged() {
            return Ok(());
        }
        self.record(Entry {
            occasion,
            prompt: prompt.map(str::to_owned),
            items: packet.items.iter().map(item).collect(),
            omitted: packet.omitted.iter().map(omission).collect(),
            ..self.entry(&packet.text, started)
        })
    }

    fn entry(&self, text: &str, started: Instant) -> Entry {
        let (pulse, key) = (self.pulse, &self.key);
        let checkouts = pulse.project().repos().iter().filter_map(|repo| {
            Some((repo.name.to_string(), pulse.location().checkout_of(&repo.name)?.to_owned()))
        });
        Entry {
            at: pulse.env().now(),
            runtime: key.runtime.clone(),
            session: key.id.clone(),
            subagent: key.subagent.clone(),
            session_file: key.session_file.clone(),
            cwd: Some(pulse.env().cwd().to_owned()),
            checkouts: checkouts.collect(),
            group: self.group(),
            announces_rules: self.announces_rules(text),
            bytes: text.len(),
            estimated_tokens: Budget::estimate_tokens(text),
            elapsed_ms: started.elapsed().as_millis() as u64,
            context: Some(text.to_owned()),
            ..Entry::default()
        }
    }

    fn announces_rules(&self, text: &str) -> bool {
        self.pulse.settings().transcript != Transcript::Off
            && rules::summary(&self.as_reader()).is_ok_and(|rules| {
                rules.any_apply && Mark::all_in(text).contains(&rules.entry.mark())
            })
    }

    fn record(&self, entry: Entry) -> Result<()> {
        log::record(self.pulse.home(), self.pulse.project().id(), self.pulse.settings(), entry)
    }
}

fn item(Item { hit, .. }: &Item) -> log::Item {
    log::Item {
        id: hit.id.clone(),
        kind: word(hit.kind),
        mode: if hit.record_type.is_some() { Mode::Full } else { Mode::Pointer },
        repo: hit.repo.as_ref().map(ToString::to_string),
        path: hit.path.as_ref().map(ToString::to_string),
    }
}

fn omission(omitted: &Omitted) -> log::Omission {
    log::Omission { id: omitted.id.clone(), reason: word(omitted.reason) }
}

/// The name that `--json` gives a variant.
fn word(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant)
        .ok()
        .and_then(|name| name.as_str().map(Into::into))
        .unwrap_or_default()
}
