//! Describes repositories, components and their confirmed relationships as text for a model.

use std::collections::BTreeSet;

use pulse_base::Result;
use pulse_store::{Node, Relationship};
use pulse_syntax::mask_secrets;

use crate::{Pulse, map};

/// Enough to show where an edge is made, at both ends.
const EVIDENCE_SHOWN: usize = 4;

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
    let mut edges = project.confirmed_relationships()?;
    edges.retain(|edge| is_within(&edge.from) || is_within(&edge.to));
    let ends: BTreeSet<_> = edges.iter().flat_map(|edge| [&edge.from, &edge.to]).collect();

    let mut lines: Vec<_> = edges.iter().map(with_evidence).collect();
    if lines.is_empty() {
        lines.push("No relationships are confirmed.".to_owned());
    }
    lines.push(String::new());
    let parts = parts(pulse).filter(|(node, _)| is_within(node) || ends.contains(node));
    lines.extend(parts.map(|(node, about)| format!("{node} {about}")));
    Ok(mask_secrets(lines.join("\n").trim_end()).into_owned())
}

/// Every repository and component, with where it is and what it is for.
fn parts(pulse: &Pulse) -> impl Iterator<Item = (Node, String)> {
    let about = |place: String, purpose: &Option<String>| match purpose {
        Some(purpose) => format!("({place}): {purpose}"),
        None => format!("({place})"),
    };
    let repos = pulse.project().repos().iter().map(move |repo| {
        (
            Node::Repo(repo.name.clone()),
            about(map::describe_location(pulse, &repo.name), &repo.purpose),
        )
    });
    let components = pulse.project().components().iter().map(move |component| {
        let path = component.path.as_ref().map(|path| format!(", {path}")).unwrap_or_default();
        let place = format!("in {}{path}", component.repo);
        (Node::Component(component.name.clone()), about(place, &component.purpose))
    });
    repos.chain(components)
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
