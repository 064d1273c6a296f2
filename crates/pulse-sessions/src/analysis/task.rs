//! What kind of work a session was, which decides the signals that apply to it.

use std::sync::LazyLock;

use pulse_syntax::{ChunkKind, Language};
use regex::bytes::Regex;
use serde::Serialize;

use crate::Conversation;
use crate::conversation::{Action, pattern};

static IDEAS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(brainstorm\w* | ideas (for|on|about))\b"));
static WRITING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(write|draft|rewrite|proofread)\b.*\b(essay|blog|post|article|email|letter|story|poem|chapter)\b",
    )
});
static CODING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\b(fix|bug|debug|implement|refactor|function|compile|tests?|code|script|endpoint)\b
        | ``` | \w\.(rs|py|[jt]sx?|go|java|rb|cpp|cs)\b",
    )
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum TaskType {
    Coding,
    Writing,
    Research,
    Brainstorm,
    Chat,
}

impl TaskType {
    /// Decided by the agent's edits and checks. The prompts' words are used only if it changed no
    /// code.
    pub(super) fn of(conversation: &Conversation) -> Self {
        let did = |actions: &[Action]| {
            conversation.calls().any(|(_, call)| actions.contains(&call.action))
        };
        let said = |words: &Regex| {
            conversation.prompts().any(|(_, prompt)| words.is_match(prompt.text.as_bytes()))
        };
        let edits = conversation.calls().filter(|(_, call)| call.action == Action::Edit);
        let mut edited = edits.flat_map(|(_, call)| &call.files);
        if did(&[Action::Check]) || edited.any(|access| !is_prose(&access.path)) {
            Self::Coding
        } else if said(&IDEAS) {
            Self::Brainstorm
        } else if did(&[Action::Edit]) || said(&WRITING) {
            Self::Writing
        } else if said(&CODING) || did(&[Action::Run]) {
            Self::Coding
        } else if did(&[Action::Read, Action::Search, Action::Web, Action::Fetch]) {
            Self::Research
        } else {
            Self::Chat
        }
    }
}

fn is_prose(path: &str) -> bool {
    // Pulse indexes neither LaTeX nor Org, so they have no row among the languages.
    [".tex", ".org"].iter().any(|ending| path.to_ascii_lowercase().ends_with(ending))
        || Language::of(path).is_some_and(|language| language.kind() == ChunkKind::Doc)
}

/// Whether a compiler or a test could say something about the file.
pub(super) fn is_code(path: &str) -> bool {
    Language::of(path).is_some_and(Language::is_program)
}
