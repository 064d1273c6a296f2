//! `transcript list`, `show` and `prune`.

use std::collections::BTreeMap;

use clap::Args;
use pulse_base::Result;
use pulse_base::units::{ago, count, number};
use pulse_context::logged::{Document, documents};
use pulse_sessions::log::{self, Entry, Mode, Occasion};
use pulse_sessions::summary::{Listing, money};
use pulse_store::Transcript;
use serde::Serialize;

use super::{ProjectLogs, project};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, accent, bold, dim, warning};

#[derive(Args)]
pub(crate) struct Show {
    /// A session's id, the start of one, or `last`
    session: String,
    /// Show exactly what was injected; kept only while the `transcript` setting is `full`
    #[arg(long)]
    context: bool,
    /// Look up the title, repository and kind of each id
    #[arg(long)]
    resolve: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Shown<'a> {
    session: &'a str,
    runtime: &'a str,
    injected_tokens: usize,
    entries: Vec<Entry>,
    #[serde(skip_serializing_if = "Option::is_none")]
    documents: Option<BTreeMap<&'a str, Document>>,
}

pub(super) fn list(invocation: &Invocation) -> Result<Exit> {
    let logged = ProjectLogs::open(invocation)?;
    let listings = Listing::of(&logged.logs, &logged.settings.prices);
    invocation.print(&listings, |page| {
        if listings.is_empty() {
            return show_empty(page, &logged);
        }
        let is_priced = listings.iter().any(|listing| listing.list_price_estimate.is_some());
        let row = |listing: &Listing| {
            [
                accent(&listing.session),
                Text::from(&listing.runtime),
                dim(ago(listing.last_at, invocation.env.now())),
                number(listing.prompts).into(),
                number(listing.injected_tokens).into(),
                listing.billed_tokens.map_or(dim("–"), |tokens| number(tokens).into()),
                listing.list_price_estimate.map(money).unwrap_or_default().into(),
            ]
        };
        let estimate = if is_priced { "list-price estimate" } else { "" };
        page.table(
            ["session", "agent", "active", "prompts", "injected", "billed", estimate],
            listings.iter().map(row),
        );
    })
}

pub(super) fn show_empty(page: &mut Page, logged: &ProjectLogs) {
    page.line("No session has been logged.");
    if logged.settings.transcript == Transcript::Off {
        page.next("Turn logs on with", "pulse settings set transcript basic");
    }
}

pub(super) fn show(arguments: &Show, invocation: &Invocation) -> Result<Exit> {
    let logged = ProjectLogs::open(invocation)?;
    let log = logged.named(&arguments.session)?;
    let mut entries = log.entries().to_vec();
    if !arguments.context {
        entries.iter_mut().for_each(|entry| entry.context = None);
    } else if entries.iter().any(|entry| entry.bytes > 0 && entry.context.is_none()) {
        invocation.warn("injected text is kept only while `transcript` is `full`; set it with `pulse settings set transcript full`");
    }
    let shown = Shown {
        session: log.session(),
        runtime: log.runtime(),
        injected_tokens: log.injected_tokens(),
        entries,
        documents: arguments.resolve.then(|| documents(&invocation.pulse()?, log)).transpose()?,
    };
    invocation.print(&shown, |page| {
        let injected = count(shown.injected_tokens, "token");
        page.line(
            bold(format!("Session {}", shown.session))
                + dim(format!("  {}, about {injected} injected", shown.runtime)),
        );
        shown.entries.iter().for_each(|entry| render_entry(page, entry, shown.documents.as_ref()));
    })
}

fn render_entry(page: &mut Page, entry: &Entry, documents: Option<&BTreeMap<&str, Document>>) {
    let occasion = match entry.occasion {
        Occasion::Start => "Start",
        Occasion::Prompt => "Prompt",
        Occasion::Subagent => "Subagent",
        Occasion::Tool => "Tool call",
    };
    let size = if entry.bytes == 0 {
        "nothing injected".into()
    } else {
        count(entry.estimated_tokens, "token")
    };
    let time = entry.at.strftime("%F %T UTC");
    page.gap();
    page.line(bold(occasion) + dim(format!("  {time}, {size}, {} ms", entry.elapsed_ms)));
    if let Some(prompt) = &entry.prompt {
        page.clipped_line((dim("  > ") + prompt).on_one_line());
    }
    let title = |id: &str| match documents.and_then(|documents| documents.get(id)) {
        Some(Document::Found { title, .. }) => title.as_deref().unwrap_or_default().into(),
        Some(Document::Gone { .. }) => warning("missing"),
        None => Text::default(),
    };
    let delivered = entry.items.iter().map(|item| {
        let mode = if item.mode == Mode::Full { "  full" } else { "  pointer" };
        let place = Some(item.label()).filter(|label| *label != item.id);
        let place = place.unwrap_or_else(|| item.kind.clone());
        [mode.into(), accent(&item.id), place.into(), title(&item.id)]
    });
    let omitted = entry
        .omitted
        .iter()
        .map(|left| [dim("  omitted"), dim(&left.id), dim(&left.reason), title(&left.id)]);
    page.columns(delivered.chain(omitted));
    if let Some(context) = entry.context.as_ref().filter(|context| !context.is_empty()) {
        page.gap();
        page.line(context);
    }
}

pub(super) fn prune(days: Option<u32>, invocation: &Invocation) -> Result<Exit> {
    #[derive(Serialize)]
    struct Pruned {
        removed: usize,
        days: u32,
    }
    let project = project(invocation)?;
    let days = days.unwrap_or(project.settings()?.transcript_days);
    let removed = log::prune(project.home(), project.id(), days, invocation.env.now())?;
    let deleted = format!("Deleted {} older than {}", count(removed, "log"), count(days, "day"));
    invocation.done(&Pruned { removed, days }, deleted)
}
