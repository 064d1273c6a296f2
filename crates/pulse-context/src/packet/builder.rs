//! Chooses what goes into a packet. [`PacketBuilder::build`] lists the steps.

use pulse_base::{Result, find_word};
use pulse_index::{Kind, Match, Signal};
use pulse_store::knowledge::Effort;

use super::draft::Draft;
use super::pointers::{Search, Verdict};
use super::{Item, Omission, Packet, Prompt, anchored, continuation, counterparts};
use crate::conversation::{Conversation, ProjectFile};
use crate::indexing::IndexView;
use crate::map::{purpose_entry, relationship_entry};
use crate::search::deliverable_record;
use crate::text::{Budget, Delivered, Entry, Mark, Section};
use crate::{Hit, Pulse, hit, reader, rules};

const MAX_RECORDS: usize = 4;
const MAX_FRAMES: usize = 4;
const MAX_ANCHORED_RECORDS: usize = 3;
const MAX_RELATIONSHIPS: usize = 4;

pub(crate) struct PacketBuilder<'a> {
    pub(crate) pulse: &'a Pulse,
    pub(crate) view: &'a IndexView,
    pub(crate) conversation: &'a Conversation,
    /// What the conversation's edits have broken elsewhere, of which it has not been told.
    pub(crate) broken_uses: &'a [Entry],
    pub(crate) is_for_subagent: bool,
    pub(crate) delivered: &'a Delivered,
    pub(crate) budget: Budget,
    /// Whether `omitted` names the matches below the threshold. Looking them up slows a hook.
    pub(crate) lists_weak_matches: bool,
}

impl PacketBuilder<'_> {
    /// Writes nothing: the caller records what it delivers.
    pub(crate) fn build(&self, prompt: &Prompt) -> Result<Packet> {
        let subject = &prompt.subject;
        let mut draft = Draft::default();
        self.broken_uses.iter().for_each(|entry| draft.add(entry.clone()));
        self.add_failure(&mut draft, subject);
        self.add_matches(&mut draft, prompt)?;
        self.add_counterparts(&mut draft);
        self.add_anchored_records(&mut draft, subject);
        self.add_purposes(&mut draft, subject);
        draft.drop_delivered(self.delivered);
        // A subagent gets these two with its map.
        if !self.is_for_subagent {
            self.add_rules(&mut draft)?;
            self.add_relationships(&mut draft)?;
        }
        Ok(draft.into_packet(self.budget, self.view.indexed_at()))
    }

    /// The failing command that a prompt such as "fix that" refers to, with its stack frames.
    fn add_failure(&self, draft: &mut Draft, prompt: &str) {
        let activity = self.pulse.activity();
        let Some(failure) = activity.failure_meant_by(prompt) else { return };
        let run = format!("{} {}", failure.at, failure.command);
        let mark = |part: &str| Mark::revised(&format!("failure-{}{part}", failure.id), &run);
        let item = |hit| Item::new(hit, format!("{} {:+.2}", Signal::Heat, failure.heat));

        let entry =
            Entry::marked(Section::Failure, &activity.failure_headline(&failure), &mark(""));
        draft.add(entry.with_body(&failure.evidence(self.budget.in_bytes() * 2 / 5)));
        for (frame, number) in failure.frames.iter().take(MAX_FRAMES).zip(1..) {
            let head = format!("at {}", activity.frame_label(frame));
            let entry = Entry::marked(Section::Failure, &head, &mark(&format!(".{number}")));
            draft.push(entry, activity.frame_hit(frame, &self.view.index, 0).map(item));
        }
        if let Some(finding) = &failure.finding {
            draft.add_record(self.pulse, finding, item(Hit::of_record(finding)));
        }
    }

    /// The records that a search for the prompt finds, and the files that are worth a pointer.
    fn add_matches(&self, draft: &mut Draft, prompt: &Prompt) -> Result<()> {
        let Self { pulse, conversation, delivered, is_for_subagent, .. } = *self;
        let (index, explains) = (&self.view.index, self.lists_weak_matches);
        let continued = continuation::find(pulse, index, &prompt.subject, conversation)?;
        let search =
            Search { pulse, index, prompt, conversation, delivered, is_for_subagent, explains };
        let found = search.run()?;
        for (found, verdict) in found.matches {
            let is_outranked = continued.is_some() && found.passage.kind != Kind::Knowledge;
            let verdict = if is_outranked { Verdict::Omit(Omission::Outranked) } else { verdict };
            self.add_match(draft, &found, verdict);
        }
        if let Some((found, reason)) = continued {
            self.add_pointer(draft, Item::new(Hit::of_match(&found), reason));
        }
        draft.pointer_candidates = found.candidates;
        Ok(())
    }

    fn add_match(&self, draft: &mut Draft, found: &Match, verdict: Verdict) {
        let (record, hit) = if found.passage.kind == Kind::Knowledge {
            let record = deliverable_record(self.pulse, &found.passage.id, Effort::Quick);
            let Some(record) = record else { return };
            let hit = Hit { score: Some(found.score), ..Hit::of_record(&record) };
            (Some(record), hit)
        } else {
            (None, Hit::of_match(found))
        };
        let chance = match verdict {
            Verdict::Send(chance) => chance,
            Verdict::Omit(reason) => return draft.omit(&hit, reason),
        };
        let signals = found.signals.iter().map(ToString::to_string);
        let item = Item { hit, reasons: signals.collect(), chance };
        match record {
            Some(_) if draft.count(Section::Knowledge) >= MAX_RECORDS => {
                draft.omit(&item.hit, Omission::Outranked)
            }
            Some(record) => draft.add_record(self.pulse, &record, item),
            None => self.add_pointer(draft, item),
        }
    }

    /// Where a pointer is one side of a link between repositories, the other side.
    fn add_counterparts(&self, draft: &mut Draft) {
        let pointers: Vec<_> = draft.hits().filter(|hit| hit.path.is_some()).cloned().collect();
        for item in counterparts::find(self.pulse, &self.view.index, &pointers) {
            self.add_pointer(draft, item);
        }
    }

    /// The records that are anchored to the code in the packet, even if no word of theirs matched.
    fn add_anchored_records(&self, draft: &mut Draft, prompt: &str) {
        let pointers: Vec<_> = draft.places().cloned().collect();
        let mut found = anchored::find(self.pulse, &pointers, prompt);
        found.retain(|(id, _)| draft.hits().all(|hit| hit.id != *id));
        for (id, anchor) in found.into_iter().take(MAX_ANCHORED_RECORDS) {
            let Some(record) = deliverable_record(self.pulse, &id, Effort::Quick) else { continue };
            draft.omitted.retain(|omitted| omitted.id != id);
            let reason = format!("anchored to {anchor}");
            draft.add_record(self.pulse, &record, Item::new(Hit::of_record(&record), reason));
        }
    }

    /// The purpose of each repository and component with a tag that the prompt mentions.
    fn add_purposes(&self, draft: &mut Draft, prompt: &str) {
        let project = self.pulse.project();
        let repos =
            project.repos().iter().map(|repo| (repo.name.to_string(), &repo.purpose, &repo.tags));
        let components = (project.components().iter())
            .map(|part| (format!("{} (in {})", part.name, part.repo), &part.purpose, &part.tags));
        let prompt = prompt.to_lowercase();
        // A longer purpose would leave no room for anything else.
        let max_bytes = Budget::for_prompt(self.pulse.settings()).in_bytes() * 2 / 3;
        for (name, purpose, tags) in repos.chain(components) {
            if tags.iter().any(|tag| mentions_tag(&prompt, &tag.to_lowercase()))
                && let Some(entry) = purpose_entry(&name, purpose.as_deref(), max_bytes)
            {
                draft.add(entry);
            }
        }
    }

    /// The summary of the rules. The first one waits for a packet that has something else to say,
    /// but a change to rules that the agent knows is sent even alone.
    fn add_rules(&self, draft: &mut Draft) -> Result<()> {
        let rules = rules::summary(self.pulse)?;
        if self.delivered.has_older_revision(&rules.entry) {
            draft.add(rules.entry.after("The rules have changed."));
        } else if rules.any_apply && !draft.is_empty() && !self.delivered.has(&rules.entry) {
            draft.add(rules.entry);
        }
        Ok(())
    }

    /// The relationships among the repositories in the packet and the current one.
    fn add_relationships(&self, draft: &mut Draft) -> Result<()> {
        if draft.repos().next().is_none() {
            return Ok(());
        }
        let project = self.pulse.project();
        let repos: Vec<_> = draft.repos().chain(self.pulse.repo()).cloned().collect();
        let is_involved = |node| project.repo_of(node).is_some_and(|repo| repos.contains(repo));
        let edges = project.confirmed_relationships()?;
        let edges = edges.iter().filter(|edge| is_involved(&edge.from) && is_involved(&edge.to));
        let entries = edges.take(MAX_RELATIONSHIPS).map(relationship_entry);
        entries.filter(|entry| !self.delivered.has(entry)).for_each(|entry| draft.add(entry));
        Ok(())
    }

    /// A file that has changed since it was indexed is named, without its old line numbers.
    fn add_pointer(&self, draft: &mut Draft, item: Item) {
        let (hit, label) = (&item.hit, hit::label(self.pulse, &item.hit));
        let file = ProjectFile::of_hit(hit);
        let is_open = file.is_some_and(|file| self.conversation.working_set.contains(&file));
        if is_open || reader::has_loaded(self.pulse, hit) {
            return draft.omit(hit, Omission::Delivered);
        }
        if !hit.stale {
            let entry = Entry::marked(Section::Pointers, &label, &Mark::new(&hit.id));
            return draft.push(entry, Some(item));
        }
        draft.omit(hit, Omission::Stale);
        if hit.file.as_ref().is_some_and(|file| file.is_file()) {
            draft.add(Entry::new(Section::Pointers, &label));
            draft.stale.push(item.hit);
        }
    }
}

/// Whether `tag` stands in `prompt` as a word, or its plural. Scripts without spaces have no word
/// boundaries to look for.
fn mentions_tag(prompt: &str, tag: &str) -> bool {
    let continues_word = |c: char| c.is_alphanumeric() && c < '\u{e00}';
    let occurs = |word: &str| find_word(prompt, word, continues_word).is_some();
    !tag.is_empty() && (occurs(tag) || occurs(&format!("{tag}s")))
}
