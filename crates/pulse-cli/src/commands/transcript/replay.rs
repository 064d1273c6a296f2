//! `transcript replay`.

use std::path::PathBuf;

use clap::Args;
use pulse_base::Result;
use pulse_base::units::count;
use pulse_context::replay::{ReplayRequest, replay};
use pulse_sessions::pages::replay_page;
use pulse_sessions::replay::{Request, Session};
use pulse_sessions::summary::percent;

use super::{Html, show_written};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, bold, dim, good};

#[derive(Args)]
pub(crate) struct Arguments {
    /// Session files, or folders of them [default: your own sessions in this project]
    paths: Vec<PathBuf>,
    /// Replay at most this many sessions, the latest
    #[arg(long, default_value_t = 20, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    #[command(flatten)]
    html: Html,
    /// For `benchmark/train_pointers.py`
    #[arg(long, hide = true)]
    examples: Option<PathBuf>,
    /// For `benchmark/train_pointers.py`
    #[arg(long, hide = true)]
    weights: Option<PathBuf>,
}

pub(super) fn run(arguments: Arguments, invocation: &Invocation) -> Result<Exit> {
    let Arguments { paths, limit, html, examples, weights } = arguments;
    let (pulse, progress) = (invocation.pulse()?, invocation.progress("Replaying"));
    let request = ReplayRequest { paths, limit: limit as usize, examples, weights };
    let report = replay(&pulse, &request, &|step, done, total| progress.step(step, done, total))?;
    drop(progress);
    let written = html.write(invocation, || replay_page(pulse.project().name(), &report))?;
    invocation.warn_each(report.warnings.iter().map(|reason| format!("left out: {reason}")));

    invocation.print(&report, |page| {
        report.sessions.iter().for_each(|session| render_session(page, session));
        page.heading(format!("Over {}", count(report.sessions.len(), "session")));
        page.fields(report.totals.figures().map(|(label, share)| {
            (
                label,
                Text::from(percent(share.rate()))
                    + dim(format!("  {} of {}", share.count, share.of)),
            )
        }));
        show_written(page, written);
    })
}

/// Turns that would have got no pointer are only counted.
fn render_session(page: &mut Page, session: &Session) {
    page.gap();
    page.line(bold(session.describe()) + dim(format!("  {}", count(session.turns.len(), "turn"))));
    for (turn, number) in session.turns.iter().zip(1..) {
        render_request(page, &format!("Turn {number}"), &turn.request);
        turn.subagents.iter().for_each(|task| render_request(page, "Subagent", task));
    }
}

fn render_request(page: &mut Page, label: &str, request: &Request) {
    if request.pointers.is_empty() {
        return;
    }
    page.clipped_line(dim(format!("{label}  ")) + request.prompt.as_str());
    for pointer in &request.pointers {
        let outcome = if pointer.used { good("  used      ") } else { dim("  not used  ") };
        page.line(outcome + format!("{}: {}", pointer.repo, pointer.path).as_str());
    }
}
