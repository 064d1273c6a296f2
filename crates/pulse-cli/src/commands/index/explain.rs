//! `pulse index --explain PATH`.

use std::path::Path;

use pulse_base::Result;
use pulse_base::units::count;
use pulse_context::Pulse;
use pulse_index::{Explanation, Kind};

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, bold, dim};

pub(super) fn run(pulse: &Pulse, path: &Path, invocation: &Invocation) -> Result<Exit> {
    let explained = pulse_context::explain_file(pulse, path)?;
    invocation.print(&explained, |page| render(&explained.explanation, page))
}

fn render(explanation: &Explanation, page: &mut Page) {
    let Explanation { path, kind, chunks, reason, rule, hint, .. } = explanation;
    let Some(reason) = reason else {
        let kind = match kind {
            Some(Kind::Doc) => "a doc",
            Some(Kind::Config) => "configuration",
            _ => "source",
        };
        return page
            .done(bold(path) + format!(" is included as {kind}, in {}", count(*chunks, "chunk")));
    };
    page.line(bold(path) + format!(" is left out: {reason}"));
    let details = [("rule", rule), ("hint", hint)];
    page.columns(
        details.into_iter().filter_map(|(label, text)| Some([dim(label), text.clone()?.into()])),
    );
}
