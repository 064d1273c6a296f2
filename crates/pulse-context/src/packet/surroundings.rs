//! What goes with the matches: purposes that the prompt touches, the rules, and relationships.

use pulse_base::Result;

use super::Offer;
use crate::Pulse;
use crate::map::{purpose_entry, relationship_entry};
use crate::text::Held;

const MOST_RELATIONSHIPS: usize = 4;

impl Pulse {
    /// The purpose of each repository and component that has a tag which the prompt names.
    pub(super) fn offer_purposes(&self, offer: &mut Offer, prompt: &str) {
        let project = self.project();
        let repos =
            project.repos().iter().map(|repo| (repo.name.to_string(), &repo.purpose, &repo.tags));
        let components = (project.components().iter())
            .map(|part| (format!("{} (in {})", part.name, part.repo), &part.purpose, &part.tags));
        let prompt = prompt.to_lowercase();
        // A purpose that is longer than this would leave no room for anything else.
        let bytes = self.context_budget().in_bytes() * 2 / 3;
        for (name, purpose, tags) in repos.chain(components) {
            if tags.iter().any(|tag| names(&prompt, &tag.to_lowercase()))
                && let Some(entry) = purpose_entry(&name, purpose.as_deref(), bytes)
            {
                offer.add(entry);
            }
        }
    }

    /// Rules go with the first packet of a model that has not heard of them. A change to rules
    /// that it has heard of is worth a packet of its own.
    pub(super) fn offer_rules(&self, offer: &mut Offer, held: &Held) -> Result<()> {
        let rules = self.announce_rules()?;
        if held.has_outdated(&rules.entry) {
            offer.add(rules.entry.after("The rules have changed."));
        } else if rules.any_apply && !offer.is_empty() && !held.has(&rules.entry) {
            offer.add(rules.entry);
        }
        Ok(())
    }

    /// The edges between the repositories that the packet and the agent are in.
    pub(super) fn offer_relationships(&self, offer: &mut Offer, held: &Held) -> Result<()> {
        if offer.repos().next().is_none() {
            return Ok(());
        }
        let project = self.project();
        let in_play: Vec<_> = offer.repos().chain(self.repo()).cloned().collect();
        let is_in_play = |node| project.repo_of(node).is_some_and(|repo| in_play.contains(repo));
        let edges = project.confirmed_relationships()?;
        let edges = edges.iter().filter(|edge| is_in_play(&edge.from) && is_in_play(&edge.to));
        let unheard =
            edges.take(MOST_RELATIONSHIPS).map(relationship_entry).filter(|entry| !held.has(entry));
        unheard.for_each(|entry| offer.add(entry));
        Ok(())
    }
}

/// Whether `tag` stands in `prompt` as a word, or its plural. Scripts without spaces have no word
/// boundaries to look for.
fn names(prompt: &str, tag: &str) -> bool {
    let continues_word = |c: char| c.is_alphanumeric() && c < '\u{e00}';
    let stands_alone = |(start, _)| {
        let after = &prompt[start + tag.len()..];
        !prompt[..start].ends_with(continues_word)
            && !after.strip_prefix('s').unwrap_or(after).starts_with(continues_word)
    };
    !tag.is_empty() && prompt.match_indices(tag).any(stands_alone)
}
