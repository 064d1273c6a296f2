//! Describes repositories, components and their relationships as text for a model.

use std::collections::BTreeSet;

use pulse_base::Result;
use pulse_store::{Node, Part, Relationship};
use pulse_syntax::mask_secrets;

use crate::{Pulse, map};

/// Enough to show where an edge is made, at both ends.
const EVIDENCE_SHOWN: usize = 4;
/// With more unconfirmed edges than this, their evidence is left out.
const MAX_UNCONFIRMED_WITH_EVIDENCE: usize = 12;
const MAX_UNCONFIRMED: usize = 60;

/// The edges that touch `of`, or all of them, and what each part is for.
pub(crate) fn describe(pulse: &Pulse, of: Option<&str>) -> Result<String> {
    let project = pulse.project();
    let of = of
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(|name| project.node(name))
        .transpose()?;
    let is_within = |node: &Node| match &of {
        Some(Node::Repo(repo)) => project.repo_of(node) == Some(repo),
        Some(component) => node == component,
        None => true,
    };
    let mut confirmed = project.confirmed_relationships()?;
    let mut unconfirmed = pulse.workspace()?.unconfirmed_relationships()?;
    for edges in [&mut confirmed, &mut unconfirmed] {
        edges.retain(|edge| is_within(&edge.from) || is_within(&edge.to));
    }
    // Manifests already show the dependencies, so the calls come first.
    unconfirmed.sort_by_key(|edge| edge.kind == "depends-on");
    let edges = confirmed.iter().chain(&unconfirmed);
    let ends: BTreeSet<_> = edges.flat_map(|edge| [&edge.from, &edge.to]).collect();

    let mut lines: Vec<_> = confirmed.iter().map(with_evidence).collect();
    if lines.is_empty() {
        lines.push("No relationships are confirmed.".to_owned());
    }
    if !unconfirmed.is_empty() {
        lines.push("\nUnconfirmed, found in the code:".to_owned());
        let is_short = unconfirmed.len() <= MAX_UNCONFIRMED_WITH_EVIDENCE;
        let describe = if is_short { with_evidence } else { sentence };
        lines.extend(unconfirmed.iter().take(MAX_UNCONFIRMED).map(describe));
    }
    if let more @ 1.. = unconfirmed.len().saturating_sub(MAX_UNCONFIRMED) {
        lines.push(format!("and {more} more; ask about one repository or component"));
    }
    lines.push(String::new());
    let parts = project.parts();
    let parts = parts.iter().filter(|part| is_within(&part.node) || ends.contains(&part.node));
    lines.extend(parts.map(|part| describe_part(pulse, part)));
    Ok(mask_secrets(lines.join("\n").trim_end()).into_owned())
}

/// Where a repository or component is, what it is for, and how it is tested.
fn describe_part(pulse: &Pulse, part: &Part) -> String {
    let place = match &part.path {
        _ if part.is_repo() => map::describe_location(pulse, &part.repo),
        Some(path) => format!("in {}, {path}", part.repo),
        None => format!("in {}", part.repo),
    };
    let tests = tests_of(part).map(|tests| format!(", {tests}")).unwrap_or_default();
    let purpose = purpose_of(part).map(|purpose| format!(": {purpose}")).unwrap_or_default();
    format!("{} ({place}{tests}){purpose}", part.node)
}

pub(crate) fn tests_of(part: &Part) -> Option<String> {
    part.test_command.as_ref().map(|command| format!("derived test command `{command}`"))
}

/// With a mark if nobody wrote it for Pulse.
pub(crate) fn purpose_of(part: &Part) -> Option<String> {
    let mark = if part.is_purpose_derived { "(derived) " } else { "" };
    part.purpose.as_ref().map(|purpose| format!("{mark}{purpose}"))
}

/// `repo:web calls component:tokens: to sign in`.
pub(crate) fn sentence(edge: &Relationship) -> String {
    let description = edge.description.as_ref().map(|text| format!(": {}", mask_secrets(text)));
    format!("{} {} {}{}", edge.from, edge.kind, edge.to, description.unwrap_or_default())
}

fn with_evidence(edge: &Relationship) -> String {
    let places = edge.evidence.iter().take(EVIDENCE_SHOWN);
    let places = places.map(|place| format!("\n  {}: {}:{}", place.repo, place.path, place.line));
    sentence(edge) + &places.collect::<String>()
}
