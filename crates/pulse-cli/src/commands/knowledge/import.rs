//! `pulse knowledge import`

use std::path::Path;

use pulse_base::Result;
use pulse_base::units::count;
use pulse_store::Location;
use pulse_store::knowledge::{Changes, ImportState, Kind, Offer};

use super::view;
use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, accent, dim, good, warning};

pub(super) fn file(
    file: &Path,
    given: Changes,
    location: &Location,
    invocation: &Invocation,
) -> Result<Exit> {
    let draft = location.draft_from_file(file, given.kind.unwrap_or(Kind::Fact))?;
    view::report("Imported", &location.add_knowledge(draft.with(given))?, invocation)
}

pub(super) fn detect(yes: bool, location: &Location, invocation: &Invocation) -> Result<Exit> {
    let mut detected = location.detect_knowledge()?;
    detected.problems.iter().for_each(|problem| invocation.warn(problem));
    for offer in detected.offers.iter_mut().filter(|offer| offer.is_open()) {
        let verb = if offer.standing == ImportState::New { "Import" } else { "Update" };
        let file = format!("{}:{}", offer.repo, offer.path);
        let question = format!("{verb} {file} as a {}?", offer.kind);
        if yes || invocation.confirm(&question, true)? {
            location.accept_offer(offer).map_err(|problem| problem.within(file))?;
        }
    }
    invocation.print(&detected.offers, |page| table(page, &detected.offers))
}

fn table(page: &mut Page, offers: &[Offer]) {
    if offers.is_empty() {
        return page.line("Found no instruction files or decision records.");
    }
    let rows = offers.iter().map(|offer| {
        let standing = match offer.standing {
            ImportState::Imported => good("imported"),
            ImportState::New => accent("new"),
            ImportState::Changed => warning("file changed"),
            ImportState::Diverged => warning("both changed; record kept"),
        };
        let file = format!("{}:{}", offer.repo, offer.path);
        [
            file.into(),
            offer.kind.as_str().into(),
            standing,
            dim(offer.id.as_deref().unwrap_or_default()),
            (&offer.title).into(),
        ]
    });
    page.table(["file", "type", "state", "record", "title"], rows);
    let open = offers.iter().filter(|offer| offer.is_open()).count();
    if open > 0 {
        page.gap();
        page.next(
            &format!("Import {} with", count(open, "file")),
            "pulse knowledge import --detect --yes",
        );
    }
}
