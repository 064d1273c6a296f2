//! Checks of each project: its files, repositories, index and map.

use pulse_base::units::{ago, count, number};
use pulse_base::{Error, Result};
use pulse_context::{Budget, IndexRequest, Pulse};
use pulse_store::{Home, Presence, Project, RepoName};

use super::{check, fine};
use crate::{Check, Verdict};

pub(super) fn checks(home: &Home, only: Option<&str>, repair: bool) -> Result<Vec<Check>> {
    let projects = match only {
        Some(id) => vec![home.project(id).map(|project| (project.id().clone(), Ok(project)))?],
        None => home.projects()?,
    };
    if projects.is_empty() {
        let none = Error::new("there are none").hint("run `pulse setup` in a repository");
        return Ok(vec![check("projects", Ok(Verdict::Warning(none)))]);
    }
    let checks_of = |(id, project): (_, Result<Project>)| match project
        .and_then(|project| Pulse::at(project.into()))
    {
        Ok(pulse) => project_checks(&pulse, repair),
        Err(error) => vec![check(format!("{id}"), Err(error))],
    };
    Ok(projects.into_iter().flat_map(checks_of).collect())
}

fn project_checks(pulse: &Pulse, repair: bool) -> Vec<Check> {
    let project = pulse.project();
    let named = |part: &str, outcome| check(format!("{}: {part}", project.id()), outcome);
    let repos = project
        .repos()
        .iter()
        .map(|repo| named(repo.name.as_str(), repository(project, &repo.name)));
    let mut checks: Vec<_> = repos.collect();
    if checks.is_empty() {
        let none = Error::new("there are none").hint("add one with `pulse repo add DIR`");
        checks.push(named("repositories", Ok(Verdict::Warning(none))));
    }
    let slips = project.warnings().into_iter();
    checks.extend(slips.map(|slip| named("manifest", Ok(Verdict::Warning(slip)))));
    checks.push(named(
        "relationships",
        project.relationships().and_then(|edges| fine(number(edges.len()))),
    ));
    match project.knowledge().list() {
        Ok(listing) => {
            checks.push(named("knowledge", fine(count(listing.records.len(), "record"))));
            checks.extend(
                listing.problems.into_iter().map(|problem| named("knowledge", Err(problem))),
            );
        }
        Err(error) => checks.push(named("knowledge", Err(error))),
    }
    checks.push(named("index", index(pulse, repair)));
    checks.push(named("map", map(pulse)));
    checks
}

/// A repository that was never cloned here is a warning; a clone that has gone is a problem.
fn repository(project: &Project, name: &RepoName) -> Result<Verdict> {
    match project.existing_path_of(name) {
        Err(unbound) if project.presence_of(name) == Presence::Unbound => {
            Ok(Verdict::Warning(unbound))
        }
        path => fine(path?.display().to_string()),
    }
}

fn index(pulse: &Pulse, repair: bool) -> Result<Verdict> {
    let checked_at = || -> Result<_> {
        let Some(index) = pulse.indexer().open()? else { return Ok(None) };
        index.verify()?;
        Ok(index.checked_at().try_into().ok())
    };
    match (checked_at(), pulse.refresher().last_failure()) {
        (Ok(Some(time)), None) => fine(format!("sound, checked {}", ago(time, pulse.env().now()))),
        _ if repair => {
            pulse.indexer().update(IndexRequest { rebuild: true, lexical: true }, &|_, _, _| ())?;
            fine("rebuilt")
        }
        (Err(damage), _) => Err(damage.hint("run `pulse doctor --repair`")),
        (_, Some(cause)) => {
            Err(Error::new(format!("the last refresh failed: {cause}")).hint("run `pulse index`"))
        }
        (Ok(None), None) => {
            Ok(Verdict::Warning(Error::new("it is not built").hint("run `pulse index`")))
        }
    }
}

fn map(pulse: &Pulse) -> Result<Verdict> {
    let map = pulse.map(Budget::UNLIMITED)?;
    let size = count(map.estimated_tokens, "token");
    if !map.over_budget {
        return fine(size);
    }
    let over = Error::new(format!("it takes {size}, and sessionTokens is {}", number(map.budget)));
    Ok(Verdict::Warning(over.hint("shorten the mandatory purposes, or raise sessionTokens")))
}
