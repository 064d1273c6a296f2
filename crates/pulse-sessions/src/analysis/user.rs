//! Signals about the user. Only what a person typed counts.

use super::signal::{Finding, counted};
use crate::Conversation;
use crate::conversation::{Action, Event, Kind, Prompt};

const CHAIN: usize = 3;
const SHRINKING_RUN: usize = 4;

type Said<'a> = (&'a Event, &'a Prompt);

pub(super) fn correction_chain(conversation: &Conversation) -> Option<Finding<'_>> {
    let mut was_asked = false;
    let mut prompts = Vec::new();
    for event in &conversation.events {
        if let Some(prompt) = event.prompt() {
            let corrects = prompt.tone.corrects || (prompt.tone.refuses && !was_asked);
            prompts.push(((event, prompt), corrects));
        }
        was_asked = event.reply().is_some_and(|reply| reply.asks);
    }
    let chain = prompts.split(|(_, corrects)| !corrects).max_by_key(|chain| chain.len())?;
    let label = format!("{} corrections in a row", chain.len());
    (chain.len() >= CHAIN).then(|| quoting(label, chain.iter().map(|(said, _)| *said)))
}

pub(super) fn frustration(conversation: &Conversation) -> Option<Finding<'_>> {
    let outbursts: Vec<_> =
        conversation.prompts().filter(|(_, said)| said.tone.frustrated).collect();
    (outbursts.len() >= 2)
        .then(|| quoting(format!("Frustration in {} prompts", outbursts.len()), outbursts))
}

pub(super) fn vague_prompts(conversation: &Conversation) -> Option<Finding<'_>> {
    let requests = conversation.prompts().filter(|(_, prompt)| !prompt.tone.assents).count();
    let vague: Vec<_> = conversation.prompts().filter(|(_, prompt)| prompt.tone.vague).collect();
    let label = format!("{} of {requests} requests name nothing specific", vague.len());
    (vague.len() >= 2 && vague.len() * 2 >= requests).then(|| quoting(label, vague))
}

pub(super) fn goal_drift(conversation: &Conversation) -> Option<Finding<'_>> {
    let later_prompts = conversation.prompts().skip(1);
    let changes: Vec<_> = later_prompts.filter(|(_, prompt)| prompt.tone.changes_goal).collect();
    let label = format!("The goal was dropped or changed {}", counted(changes.len(), "time"));
    (!changes.is_empty()).then(|| quoting(label, changes))
}

/// Prompts that dwindle until they say nothing. A short "commit it" after a long brief is fine.
pub(super) fn shrinking_prompts(conversation: &Conversation) -> Option<Finding<'_>> {
    let prompts: Vec<_> = conversation.prompts().collect();
    let mut runs = prompts.chunk_by(|(_, earlier), (_, later)| later.words <= earlier.words);
    runs.find_map(|run| {
        let (first, last) = (*run.first()?, *run.last()?);
        let tone = last.1.tone;
        let gave_up =
            last.1.words <= 3 && (tone.vague || tone.frustrated || tone.corrects || tone.refuses);
        let label = format!("Prompts shrank from {} words to {}", first.1.words, last.1.words);
        (run.len() >= SHRINKING_RUN && first.1.words >= 12 && gave_up)
            .then(|| quoting(label, [first, last]))
    })
}

pub(super) fn interruptions(conversation: &Conversation) -> Option<Finding<'_>> {
    let events = &conversation.events;
    let places: Vec<_> = (0..events.len())
        .filter(|&index| matches!(events[index].kind, Kind::Interruption))
        .filter(|&index| events[..index].last().is_some_and(is_work))
        .collect();
    let quote = |&index: &usize| match events.get(index + 1).and_then(Event::prompt) {
        Some(prompt) => (&events[index], format!("interrupted, then said: {}", prompt.quote())),
        None => (&events[index], "interrupted".to_owned()),
    };
    let label = format!("The agent was interrupted {}", counted(places.len(), "time"));
    (!places.is_empty()).then(|| Finding::new(label, places.iter().map(quote)))
}

/// Taking back one's own prompt stops no work, and nor does answering a plan, which Claude Code
/// records as an interruption too.
fn is_work(event: &Event) -> bool {
    event.reply().is_some() || event.call().is_some_and(|call| call.action != Action::Plan)
}

fn quoting<'a>(label: String, prompts: impl IntoIterator<Item = Said<'a>>) -> Finding<'a> {
    Finding::new(label, prompts.into_iter().map(|(event, prompt)| (event, prompt.quote())))
}
