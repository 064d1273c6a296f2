//! `transcript audit` and `transcript summary`.

use std::path::Path;

use pulse_base::Result;
use pulse_base::units::{count, number};
use pulse_sessions::analysis::Feedback;
use pulse_sessions::audit::{Audit, AuditedTurn, Outcome, Tally};
use pulse_sessions::cost::Bill;
use pulse_sessions::holdout::Holdout;
use pulse_sessions::pages::{session_page, summary_page};
use pulse_sessions::summary::{Day, Summary, percent};
use pulse_sessions::{Analysis, Conversation};

use super::{Html, ProjectLogs, cost, logs, show_written};
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, bold, dim, good, warning};

pub(super) fn session(
    name: &str,
    file: Option<&Path>,
    html: &Html,
    invocation: &Invocation,
) -> Result<Exit> {
    let logged = ProjectLogs::open(invocation)?;
    let log = logged.named(name)?;
    let mut conversation = match file {
        Some(file) => Conversation::read(&invocation.env.absolute(file))?,
        None => log.conversation()?,
    };
    let audit = Audit::of(log, &logged.logs, &mut conversation, &logged.settings.prices);
    let weights = Feedback::new(logged.project.home()).weights()?;
    let written =
        html.write(invocation, || session_page(&audit, &Analysis::of(&conversation, &weights)))?;

    invocation.print(&audit, |page| {
        let about = format!("  {}, {}", audit.runtime, count(audit.totals.turns, "turn"));
        page.line(bold(format!("Session {}", audit.session)) + dim(about));
        audit.turns.iter().for_each(|turn| render_turn(page, turn));
        page.gap();
        show_totals(page, &audit.totals, audit.rules.to_string().into(), &audit.billed);
        show_written(page, written);
    })
}

fn render_turn(page: &mut Page, turn: &AuditedTurn) {
    page.gap();
    page.clipped_line(
        bold(format!("Turn {}  ", turn.turn)) + turn.prompt.as_deref().unwrap_or_default(),
    );
    let delivered = turn.delivered.iter().map(|delivery| {
        let outcome = format!("  {}", delivery.outcome);
        let was_used = matches!(delivery.outcome, Outcome::Edited | Outcome::Opened);
        [if was_used { good(outcome) } else { dim(outcome) }, delivery.item.label().into()]
    });
    let hunted = turn.hunted.iter().map(|file| [warning("  hunted"), file.to_string().into()]);
    page.columns(delivered.chain(hunted));
    page.line(dim(format!(
        "  {}, {} injected, {} billed",
        count(turn.tool_calls, "tool call"),
        count(turn.injected_tokens, "token"),
        number(turn.tokens.total())
    )));
}

fn show_totals(page: &mut Page, tally: &Tally, rules: Text, billed: &Bill) {
    let Tally { pointers, edited, opened, ignored, found, hunted, .. } = *tally;
    let outcomes = format!("  {edited} edited, {opened} opened, {ignored} ignored");
    let files = format!("{hunted} of the {} that the agent used", count(found + hunted, "file"));
    let rates = [
        ("Pointers", Text::from(format!("{} of {pointers} used", edited + opened)) + dim(outcomes)),
        ("Hunted for", files.into()),
        ("Rules", rules),
    ];
    page.fields(rates.into_iter().chain(cost::fields(tally.injected_tokens, billed)));
}

pub(super) fn summary(html: &Html, invocation: &Invocation) -> Result<Exit> {
    let logged = ProjectLogs::open(invocation)?;
    let summary = Summary::of(&logged.logs, &logged.settings.prices);
    let written = html.write(invocation, || summary_page(logged.project.name(), &summary))?;
    summary.warnings.iter().for_each(|reason| invocation.warn(format_args!("left out: {reason}")));

    invocation.print(&summary, |page| {
        if logged.logs.is_empty() {
            return logs::show_empty(page, &logged);
        }
        let row = |Day { date, period, .. }: &Day| {
            let tally = period.tally;
            let (injected, billed) =
                (number(tally.injected_tokens), number(period.billed.total.total_tokens));
            let [used, hunted, rules] =
                [period.use_rate, period.hunt_rate, period.rules_rate].map(percent);
            let (sessions, turns) = (number(period.sessions), number(tally.turns));
            [date.to_string(), sessions, turns, used, hunted, rules, injected, billed]
                .map(Text::from)
        };
        let header =
            ["day", "sessions", "turns", "used", "hunted", "rules first", "injected", "billed"];
        page.table(header, summary.days.iter().map(row));
        page.gap();
        let tally = &summary.total.tally;
        let editing = count(tally.rules_read + tally.rules_unread, "session");
        let rules = format!("in hand before the first edit in {} of {editing}", tally.rules_read);
        show_totals(page, tally, rules.into(), &summary.total.billed);
        if let Some(holdout) = &summary.holdout {
            page.heading("With and without Pulse");
            page.line(holdout.describe());
            if !holdout.comparisons.is_empty() {
                let rows = holdout.comparisons.iter().map(|row| row.cells().map(Text::from));
                page.table(Holdout::HEADINGS, rows);
            }
        }
        show_written(page, written);
    })
}
