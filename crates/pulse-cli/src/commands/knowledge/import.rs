//! `pulse knowledge import --detect`.

use pulse_base::Result;
use pulse_base::units::count;
use pulse_store::Location;
use pulse_store::knowledge::{ImportState, Offer};

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, accent, dim, good, warning};

pub(super) fn detect(yes: bool, location: &Location, invocation: &Invocation) -> Result<Exit> {
    let mut detected = location.detect_knowledge()?;
    invocation.warn_each(&detected.problems);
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
        let state = match offer.standing {
            ImportState::Imported => good("imported"),
            ImportState::New => accent("new"),
            ImportState::Changed => warning("file changed"),
            ImportState::Diverged => warning("both changed; record kept"),
        };
        let file = format!("{}:{}", offer.repo, offer.path);
        let record = dim(offer.id.as_deref().unwrap_or_default());
        [file.into(), offer.kind.as_str().into(), state, record, (&offer.title).into()]
    });
    page.table(["file", "type", "state", "record", "title"], rows);
    let open = offers.iter().filter(|offer| offer.is_open()).count();
    if open > 0 {
        page.gap();
        let lead = format!("Import {} with", count(open, "file"));
        page.next(&lead, "pulse knowledge import --detect --yes");
    }
}
