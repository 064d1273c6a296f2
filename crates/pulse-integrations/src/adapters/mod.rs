//! One adapter for each runtime that Pulse can connect to.

pub(crate) mod claude;
mod codex;
mod gemini;
mod hermes;
mod opencode;
mod pi;

use pulse_runtimes::RuntimeId;

use crate::Adapter;

pub(crate) fn of(id: RuntimeId) -> Option<&'static Adapter> {
    match id {
        RuntimeId::Claude => Some(&claude::CLAUDE),
        RuntimeId::Codex => Some(&codex::CODEX),
        RuntimeId::Gemini => Some(&gemini::GEMINI),
        RuntimeId::Opencode => Some(&opencode::OPENCODE),
        RuntimeId::Pi => Some(&pi::PI),
        RuntimeId::Hermes => Some(&hermes::HERMES),
        // It calls Pulse directly, so there is nothing to connect.
        RuntimeId::Code => None,
    }
}

/// The number that follows the last `label` in `text`, and the text before that label.
fn status_after<'a>(text: &'a str, label: &str) -> Option<(i32, &'a str)> {
    let (before, after) = text.rsplit_once(label)?;
    Some((after.split_whitespace().next()?.parse().ok()?, before))
}
