use std::path::Path;

use pulse_base::{Error, Result};
use pulse_context::Pulse;
use pulse_store::CodeLocation;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Call;

/// Beyond this, a narrower question costs the model fewer tokens than a longer list.
const MAX_ROWS: usize = 40;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Symbol {
    /// Plain or qualified: refresh, Client.send, or REPO:PATH#NAME for one file's.
    name: String,
}

impl Call for Symbol {
    const NAME: &str = "context_symbol";
    const DESCRIPTION: &str = "Where a function, type or constant is defined and used in all the \
                               project's repositories. Tells same-named symbols apart, unlike grep.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        let found = pulse.symbol(&self.name)?;
        let definitions = found
            .definitions
            .iter()
            .map(|it| format!("{}: {}", locate(pulse, &it.place, &it.file), it.text));
        let references = |confident: bool| {
            let chosen = found.references.iter().filter(move |it| it.confident == confident);
            chosen.map(|it| locate(pulse, &it.place, &it.file))
        };
        let parts = [
            list("Defined", definitions).or_else(|| {
                Some(format!("Nothing called {} is defined in the project.", self.name))
            }),
            list("Used", references(true)),
            list("Same name, but not verified to be this symbol", references(false)),
            list("Warnings", found.warnings.iter().cloned()),
        ];
        Ok(joined(parts))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Impact {
    /// A symbol, REPO:PATH, or a route such as "GET /users/:id".
    target: Option<String>,
    /// Instead of a target: the changes since this git revision, such as HEAD.
    diff: Option<String>,
}

impl Call for Impact {
    const NAME: &str = "context_impact";
    const DESCRIPTION: &str = "What depends on a symbol, file, route or uncommitted change in every \
                               repository, over imports, HTTP, gRPC and queues, and the knowledge about it.";

    fn answer(self, pulse: &Pulse) -> Result<String> {
        let impact = match (self.target, self.diff) {
            (Some(target), None) => pulse.impact(&target)?,
            (None, Some(revision)) => pulse.impact_of_changes(&revision)?,
            _ => {
                return Err(Error::invalid("target", "give either a target or a diff")
                    .hint("for uncommitted changes, pass diff: \"HEAD\""));
            }
        };
        let affected = |confident: bool| {
            let chosen = impact.code.affected.iter().filter(move |it| it.confident == confident);
            chosen.map(|it| format!("{}: {}", locate(pulse, &it.place, &it.file), it.via))
        };
        let parts = [
            list("Depends on it", affected(true))
                .or_else(|| Some("Nothing was found that depends on it.".to_owned())),
            list("Same name, but not verified to depend on it", affected(false)),
            list("Knowledge", impact.knowledge.iter().map(|hit| pulse.headline(hit))),
            list("Warnings", impact.code.warnings.iter().cloned()),
        ];
        Ok(joined(parts))
    }
}

/// `api: src/token.ts:12 refresh`, with the path relative to the agent's working directory.
fn locate(pulse: &Pulse, place: &CodeLocation, file: &Path) -> String {
    let symbol = place.symbol.as_ref().map(|symbol| format!(" {symbol}")).unwrap_or_default();
    format!("{}: {}:{}{symbol}", place.repo, pulse.path_from_here(file).display(), place.line)
}

fn list(heading: &str, mut rows: impl Iterator<Item = String>) -> Option<String> {
    let mut shown: Vec<_> = rows.by_ref().take(MAX_ROWS).collect();
    shown
        .extend(Some(rows.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")));
    (!shown.is_empty()).then(|| format!("{heading}:\n- {}", shown.join("\n- ")))
}

fn joined(parts: [Option<String>; 4]) -> String {
    parts.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
