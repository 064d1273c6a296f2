//! `snapshot init`, `build` and `check`.

use std::path::{Path, PathBuf};

use clap::Args;
use pulse_base::units::count;
use pulse_base::{Code, Result};
use pulse_snapshot::{Identity, Recipe, Snapshot};
use serde::Serialize;

use crate::invocation::{Exit, Invocation};
use crate::terminal::{Page, Text, bad, bold, dim};

#[derive(Args)]
pub(crate) struct Init {
    /// Where to write the manifest
    #[arg(long, value_name = "FILE", default_value = "snapshot.yaml")]
    out: PathBuf,
}

#[derive(Args)]
pub(crate) struct Build {
    /// The version that every call must name
    #[arg(long, value_name = "V")]
    snapshot_version: String,
    /// Where to write the snapshot
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// The manifest; without one, the project's docs and confirmed knowledge are taken
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Check {
    /// The snapshot
    file: PathBuf,
    /// Exit 1 if a new build from this manifest would differ; omit FILE if it was built without one
    #[arg(long, value_name = "FILE")]
    from: Option<Option<PathBuf>>,
}

#[derive(Serialize)]
struct Drafted {
    file: PathBuf,
}

#[derive(Serialize)]
struct Checked {
    #[serde(flatten)]
    identity: Identity,
    /// What has changed in the sources; null if they were not compared.
    changes: Option<Vec<String>>,
}

pub(super) fn init(Init { out }: &Init, invocation: &Invocation) -> Result<Exit> {
    let file = invocation.env.absolute(out);
    pulse_snapshot::write_draft(invocation.pulse()?.project(), &file)?;
    invocation.print(&Drafted { file }, |page| {
        page.done(Text::from("Drafted ") + bold(out.display().to_string()));
        let build = "pulse snapshot build --snapshot-version 0.1.0 --out context.snapshot";
        page.next("Edit it, then run", format!("{build} --from {}", out.display()));
    })
}

pub(super) fn build(arguments: &Build, invocation: &Invocation) -> Result<Exit> {
    let recipe = recipe(arguments.from.as_deref(), invocation)?;
    let built =
        recipe.build(&arguments.snapshot_version, &invocation.env.absolute(&arguments.out))?;
    invocation.show_warnings(&built.warnings);
    invocation.print(&built, |page| {
        show(page, "Built", &built.identity);
        page.next("Serve it with", format!("pulse snapshot serve {}", arguments.out.display()));
    })
}

pub(super) fn check(Check { file, from }: &Check, invocation: &Invocation) -> Result<Exit> {
    let snapshot = Snapshot::open(&invocation.env.absolute(file))?;
    let changes =
        from.as_ref().map(|from| recipe(from.as_deref(), invocation)?.drift_from(&snapshot));
    let checked = Checked { identity: snapshot.identity(), changes: changes.transpose()? };
    let changes = checked.changes.as_deref().unwrap_or_default();
    invocation.print(&checked, |page| {
        show(page, "Verified", &checked.identity);
        if !changes.is_empty() {
            page.line(bad("✗ ") + "Its sources have moved on:");
            changes.iter().for_each(|change| page.line(format!("  {change}")));
            page.next("Publish a new version with", "pulse snapshot build");
        }
    })?;
    Ok(Exit::success_if(changes.is_empty()))
}

/// A manifest that only uses its own repository works outside any project, as in CI.
fn recipe(manifest: Option<&Path>, invocation: &Invocation) -> Result<Recipe> {
    let location = match invocation.pulse() {
        Ok(pulse) => Some(pulse.location().clone()),
        Err(error) if error.code == Code::NoProject && manifest.is_some() => None,
        Err(error) => return Err(error),
    };
    let env = invocation.env.clone();
    Ok(Recipe { manifest: manifest.map(|file| env.absolute(file)), location, env })
}

fn show(page: &mut Page, verb: &str, identity: &Identity) {
    let about = format!(" ({}), with {}", identity.status, count(identity.records, "record"));
    page.done(Text::from(format!("{verb} version ")) + bold(&identity.version) + about);
    page.line(dim(format!("  corpus hash {}", identity.corpus_hash)));
}
