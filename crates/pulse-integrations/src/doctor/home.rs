//! Checks of what all projects share: git, the home folder, its settings, database and model.

use std::io::Write;

use pulse_base::units::count;
use pulse_base::{AtPath, Error, Git, Result};
use pulse_store::Home;

use super::{check, fine};
use crate::{Check, Verdict};

pub(super) fn checks(home: &Home, repair: bool) -> Vec<Check> {
    let mut checks = vec![check("git", git(home)), check("home", folder(home))];
    if !home.exists() || home.check_version().is_err() {
        return checks;
    }
    checks.push(check("config", home.settings().and_then(|_| fine("valid"))));
    let slips = home.config_warnings().into_iter();
    checks.extend(slips.map(|slip| check("config", Ok(Verdict::Warning(slip)))));
    checks.push(check("database", database(home, repair)));
    checks.push(check("semantic search", semantic(home)));
    if pulse_context::is_paused(home) {
        let paused = Error::new("hooks and refreshes are off")
            .hint("run `pulse resume`, and unset PULSE_DISABLE");
        checks.push(check("pause", Ok(Verdict::Warning(paused))));
    }
    checks
}

fn git(home: &Home) -> Result<Verdict> {
    Git::new(home.env(), home.env().cwd()).text(["--version"]).map(Verdict::Fine)
}

fn folder(home: &Home) -> Result<Verdict> {
    let root = home.root();
    if !home.exists() {
        return Err(
            Error::new(format!("there is no home at {}", root.display())).hint("run `pulse setup`")
        );
    }
    home.check_version()?;
    let mut probe = tempfile::tempfile_in(root).at("write in", root)?;
    probe.write_all(b"probe").at("write in", root)?;
    fine(root.display().to_string())
}

fn database(home: &Home, repair: bool) -> Result<Verdict> {
    if repair && let Some(repaired) = home.repair_state()? {
        let (rows, kept) = (count(repaired.recovered_rows, "row"), repaired.set_aside.display());
        return fine(format!(
            "repaired, with {rows} recovered; the damaged file is kept as {kept}"
        ));
    }
    home.state_damage()?.map_or_else(|| fine("sound"), Err)
}

/// The model is optional, so only one that is installed and broken is a warning.
fn semantic(home: &Home) -> Result<Verdict> {
    let status = pulse_context::semantic::installation(home).status();
    match status.problem {
        None => fine(status.model),
        Some(problem) if status.installed_bytes == 0 => fine(problem),
        Some(problem) => Ok(Verdict::Warning(Error::new(problem))),
    }
}
