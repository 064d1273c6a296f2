//! One module for each agent, and the table of them all.

pub(crate) mod claude;
mod codex;
mod gemini;
mod hermes;
mod opencode;
mod pi;

use crate::Runtime;

pub(crate) static RUNTIMES: [&Runtime; 6] = [
    &claude::CLAUDE,
    &codex::CODEX,
    &gemini::GEMINI,
    &opencode::OPENCODE,
    &pi::PI,
    &hermes::HERMES,
];

/// The number that follows the last `label` in `text`, and the text before that label.
fn status_after<'a>(text: &'a str, label: &str) -> Option<(i32, &'a str)> {
    let (before, after) = text.rsplit_once(label)?;
    Some((after.split_whitespace().next()?.parse().ok()?, before))
}
