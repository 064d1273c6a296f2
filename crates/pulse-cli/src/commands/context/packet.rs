//! `context resolve` and `context map`: the exact text that an agent receives.

use clap::Args;
use pulse_base::Result;
use pulse_base::units::{ago, count, number};
use pulse_context::{Budget, Packet};

use super::hits::hit_heading;
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, dim};

#[derive(Args)]
pub(crate) struct Resolve {
    /// What you would ask the agent; `-` reads standard input
    #[arg(required = true)]
    prompt: Vec<String>,
    /// The packet's maximum size [default: the contextTokens setting]
    #[arg(long, value_name = "TOKENS")]
    budget: Option<u32>,
    /// Say why each item is in, what was left out, and what it costs
    #[arg(long)]
    explain: bool,
}

pub(super) fn resolve(arguments: Resolve, invocation: &Invocation) -> Result<Exit> {
    let prompt = invocation.text_or_stdin(arguments.prompt.join(" "))?;
    let budget = arguments.budget.map(|tokens| Budget::tokens(tokens as usize));
    let progress = invocation.progress("Indexing");
    let packet = invocation.pulse()?.resolve(
        &prompt,
        budget,
        Some(&|step, done, total| progress.step(step, done, total)),
    )?;
    drop(progress);

    invocation.show_warnings(&packet.warnings);
    invocation.print(&packet, |page| {
        match packet.text.as_str() {
            "" if !arguments.explain && !packet.omitted.is_empty() => {
                page.line(dim("Nothing would be sent for this prompt; --explain says why."));
            }
            "" => page.line(dim("Nothing would be sent for this prompt.")),
            text => page.line(text),
        }
        if arguments.explain {
            explain(page, &packet, invocation);
        }
    })
}

fn explain(page: &mut Page, packet: &Packet, invocation: &Invocation) {
    if !packet.items.is_empty() {
        page.heading("Why these are in");
    }
    for item in &packet.items {
        let score = item.hit.score.map(|score| format!("{score:.2}")).unwrap_or_default();
        page.line(
            Text::from(format!("{score:>5}  ")) + hit_heading(&item.hit, invocation.env.cwd()),
        );
        let chance = item.chance.as_ref().map(|chance| {
            format!("; chance of use {:.2}: {}", chance.value, chance.reasons.join(", "))
        });
        page.line(dim(format!("       {}{}", item.reasons.join(", "), chance.unwrap_or_default())));
    }
    if !packet.omitted.is_empty() {
        page.heading("Left out");
        page.columns(
            packet
                .omitted
                .iter()
                .map(|left| [Text::from(&left.label), dim(left.reason.explanation())]),
        );
    }
    page.gap();
    let age = packet.indexed_at.map(|time| format!("checked {}", ago(time, invocation.env.now())));
    let cost = format!(
        "about {} of {} ({})",
        number(packet.estimated_tokens),
        count(packet.budget, "token"),
        count(packet.bytes, "byte")
    );
    page.fields([("Index", age.as_deref().unwrap_or("not built").into()), ("Cost", cost.into())]);
}

pub(super) fn map(invocation: &Invocation) -> Result<Exit> {
    let map = invocation.pulse()?.map(Budget::UNLIMITED)?;
    if map.over_budget && !invocation.json {
        invocation.warn(format!(
            "names and mandatory purposes alone take {} of {}; shorten them, or raise sessionTokens",
            number(map.estimated_tokens),
            count(map.budget, "token")
        ));
    }
    invocation.print(&map, |page| page.line(&map.text))
}
