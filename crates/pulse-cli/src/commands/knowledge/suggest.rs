//! `pulse knowledge suggest`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use pulse_base::Result;
use pulse_base::units::count;
use pulse_context::{SuggestRequest, Suggestions};

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, dim};

#[derive(Args)]
pub(crate) struct Suggest {
    /// The most suggestions that may wait for review
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..=100))]
    limit: u16,
    /// Draw on this source alone
    #[arg(long, value_name = "SOURCE")]
    from: Option<Source>,
    /// Also read your agents' session files, or those given, for corrections that you have repeated
    #[arg(long, value_name = "PATH", num_args = 0..)]
    sessions: Option<Vec<PathBuf>>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Source {
    Commits,
    Comments,
    Sessions,
}

pub(super) fn run(
    Suggest { limit, from, sessions }: Suggest,
    invocation: &Invocation,
) -> Result<Exit> {
    let pulse = invocation.pulse()?;
    let is_wanted = |source| from.is_none_or(|only| only == source);
    let request = SuggestRequest {
        limit: limit.into(),
        commits: is_wanted(Source::Commits),
        comments: is_wanted(Source::Comments),
        sessions: sessions.or_else(|| (from == Some(Source::Sessions)).then(Vec::new)),
        only_repo: invocation.repo.as_ref().and(pulse.repo().cloned()),
    };
    let found = pulse.suggest_knowledge(&request)?;
    invocation.show_warnings(&found.warnings);
    invocation.print(&found, |page| render(page, &found, &request))
}

fn render(page: &mut Page, found: &Suggestions, request: &SuggestRequest) {
    for record in &found.suggestions {
        page.clipped_line(accent(&record.id) + "  " + &record.title);
        let evidence = record.origin.as_ref().and_then(|origin| origin.evidence.as_deref());
        let repo = record.repo.as_ref().map(|repo| format!(" in {repo}")).unwrap_or_default();
        page.line(Text::from("  ") + dim(format!("from {}{repo}", evidence.unwrap_or_default())));
    }
    page.gap();
    if found.suggestions.is_empty() {
        let sources = [
            ("commit messages", request.commits),
            ("comments", request.comments),
            ("sessions", request.sessions.is_some()),
        ];
        let read: Vec<_> =
            sources.iter().filter(|(_, was_read)| *was_read).map(|it| it.0).collect();
        page.line(format!("Found nothing new to suggest in English {}.", read.join(" or ")));
    } else {
        let waiting = count(found.suggestions.len(), "suggestion");
        page.done(format!(
            "{waiting} to review, {} of them new. No agent sees them yet",
            found.added
        ));
        page.next("Keep or drop each with", "pulse knowledge review");
    }
    if request.sessions.is_none() {
        page.next("Session files were not read. Add your corrections with", "--sessions");
    }
}
