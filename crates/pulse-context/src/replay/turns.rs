//! Plays one session's steps, and scores each packet by what the agent did afterwards.

use std::collections::{HashMap, HashSet};

use pulse_base::Result;
use pulse_runtimes::ToolCall;
use pulse_sessions::replay::{Pointer, Request, Turn};
use pulse_sessions::steps::{Call, Header, Step};
use serde::Serialize;

use crate::conversation::{ProjectFile, WorkingSet};
use crate::packet::{Feature, Stage};
use crate::{Budget, Packet, Pulse, Session, SessionKey, Start};

/// One candidate for a pointer, as the model saw it, and whether the agent then used the file.
#[derive(Serialize)]
pub(super) struct Example {
    stage: Stage,
    features: HashMap<Feature, f32>,
    used: bool,
}

pub(super) struct Player<'a> {
    pulse: &'a Pulse,
    session: Session<'a>,
    pub(super) examples: Vec<Example>,
}

impl<'a> Player<'a> {
    /// `number` keeps sessions apart whose files have the same id, as a resumed one's may.
    pub(super) fn new(pulse: &'a Pulse, header: &Header, number: usize) -> Self {
        let (runtime, id) = (header.runtime.to_owned(), number.to_string());
        let session = pulse.session(SessionKey { runtime, id, ..SessionKey::default() });
        Self { pulse, session, examples: Vec::new() }
    }

    pub(super) fn play(&mut self, steps: &[Step]) -> Result<Vec<Turn>> {
        let uses: Vec<_> = steps.iter().map(|step| self.files_of(step)).collect();
        let files = |from: usize, to: usize| -> HashSet<&ProjectFile> {
            uses[from..to].iter().flat_map(|used| used.iter().map(|(file, _)| file)).collect()
        };
        let (mut turns, mut last_reply) = (Vec::<Turn>::new(), 0..0);
        for (at, step) in steps.iter().enumerate() {
            match step {
                Step::Prompt(prompt) => {
                    let next = steps[at + 1..].iter().position(|it| matches!(it, Step::Prompt(_)));
                    let (end, before) = (next.map_or(steps.len(), |n| at + 1 + n), files(0, at));
                    let recent = || &steps[last_reply.clone()];
                    let (packet, _) =
                        self.session.prompt_after(recent, prompt, Budget::UNLIMITED)?;
                    let mut request = self.score(prompt, &packet, &before, &files(at, steps.len()));
                    request.new_files = files(at, end).difference(&before).count();
                    let edited = uses[at..end].iter().flat_map(WorkingSet::edited);
                    let edited: HashSet<_> = edited.filter(|it| !before.contains(it)).collect();
                    turns.push(Turn {
                        request,
                        new_edited_files: edited.len(),
                        new_edited_files_pointed_at: pointers(&packet)
                            .filter(|it| edited.contains(it))
                            .count(),
                        subagents: Vec::new(),
                    });
                }
                Step::Reply(_) => last_reply = at..at + 1,
                Step::Compaction => {
                    last_reply = 0..0;
                    self.session.start(Start::Compacted { held: "" }, Budget::UNLIMITED)?;
                }
                Step::Call(call) => {
                    let is_its_child = |(step, _): &(&Step, _)| matches!(step, Step::Call(it) if it.parent == Some(call.key));
                    let by_subagent = steps.iter().zip(&uses).filter(is_its_child);
                    let used = by_subagent.flat_map(|(_, used)| used.iter().map(|it| it.0));
                    let request = self.call(call, used)?;
                    turns
                        .last_mut()
                        .into_iter()
                        .for_each(|turn| turn.subagents.extend(request.clone()));
                }
            }
        }
        Ok(turns)
    }

    /// Reports the call as a hook would. If it starts a subagent whose files are known, returns the
    /// packet for that.
    fn call<'f>(
        &mut self,
        call: &Call,
        by_subagent: impl Iterator<Item = &'f ProjectFile>,
    ) -> Result<Option<Request>> {
        let call = ToolCall::new(&call.tool, &call.input);
        self.session.after_tool_call(&call, Budget::UNLIMITED)?;
        let Some(task) = call.delegated_task() else { return Ok(None) };
        let used: HashSet<_> = by_subagent.collect();
        if used.is_empty() {
            return Ok(None);
        }
        let (packet, _) = self.session.packet_for_subagent(task, Budget::UNLIMITED)?;
        Ok(Some(Request {
            new_files: used.len(),
            ..self.score(task, &packet, &HashSet::new(), &used)
        }))
    }

    fn score(
        &mut self,
        prompt: &str,
        packet: &Packet,
        before: &HashSet<&ProjectFile>,
        after: &HashSet<&ProjectFile>,
    ) -> Request {
        let unused = packet.candidates.iter().filter(|it| !before.contains(&it.file));
        self.examples.extend(unused.map(|candidate| Example {
            stage: candidate.features.stage,
            features: candidate.features.values.iter().copied().collect(),
            used: after.contains(&candidate.file),
        }));
        let pointer = |file: ProjectFile| Pointer {
            used: after.contains(&file) && !before.contains(&file),
            repo: file.repo.to_string(),
            path: file.path.to_string(),
        };
        Request { pointers: pointers(packet).map(pointer).collect(), ..Request::new(prompt) }
    }

    fn files_of(&self, step: &Step) -> WorkingSet {
        let Step::Call(call) = step else { return WorkingSet::default() };
        WorkingSet::of_call(self.pulse, &ToolCall::new(&call.tool, &call.input))
    }
}

fn pointers(packet: &Packet) -> impl Iterator<Item = ProjectFile> {
    packet.items.iter().filter_map(|item| ProjectFile::of_hit(&item.hit))
}
