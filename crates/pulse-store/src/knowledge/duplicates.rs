//! Finding records that say the same thing, and merging them.

use std::collections::HashSet;

use pulse_base::lenient::tidy_tags;
use pulse_base::{Error, Result};

use super::{Anchor, AnchorState, Record, Status};
use crate::Location;

/// A person is told of two records that are this similar.
const NEAR_DUPLICATE_SIMILARITY: f64 = 0.6;
/// Words are cut to this length, so that "expires" matches "expired".
const STEM_LETTERS: usize = 5;
/// A body as short as "See the wiki" says nothing without its title.
const MIN_BODY_STEMS: usize = 4;

/// The distinct words of a text, without their endings. Short words are left out.
#[derive(Debug)]
pub struct Stems(HashSet<String>);

/// The stems of a record's body, and of its title and body together.
pub(super) struct Wording {
    body: Stems,
    whole: Stems,
}

impl Stems {
    pub fn of(text: &str) -> Self {
        let text = text.to_lowercase();
        let mut stems = HashSet::new();
        for word in text.split(|c: char| !c.is_alphanumeric()) {
            let letters: Vec<char> = word.chars().collect();
            if letters.iter().any(|&letter| letter >= '\u{2e80}') {
                // Chinese and Japanese have no spaces, so pairs of characters stand in for words.
                stems.extend(letters.windows(2).map(String::from_iter));
            } else if letters.iter().any(char::is_ascii_digit) {
                stems.insert(word.to_owned());
            } else if letters.len() > 3 {
                stems.insert(letters.iter().take(STEM_LETTERS).collect());
            }
        }
        Self(if stems.is_empty() { HashSet::from([text]) } else { stems })
    }

    /// The Jaccard similarity: the size of the intersection over the size of the union.
    pub fn similarity(&self, other: &Self) -> f64 {
        let shared = self.0.intersection(&other.0).count();
        shared as f64 / (self.0.len() + other.0.len() - shared) as f64
    }
}

impl Wording {
    pub(super) fn of(record: &Record) -> Self {
        let whole = Stems::of(&format!("{} {}", record.title, record.body));
        Self { body: Stems::of(&record.body), whole }
    }

    pub(super) fn similarity(&self, other: &Self) -> f64 {
        self.whole.similarity(&other.whole).max(self.body.similarity(&other.body))
    }

    pub(super) fn is_near_duplicate(&self, other: &Self) -> bool {
        let is_short = self.body.0.len() < MIN_BODY_STEMS;
        let similarity =
            if is_short { self.whole.similarity(&other.whole) } else { self.similarity(other) };
        similarity >= NEAR_DUPLICATE_SIMILARITY
    }
}

impl Location {
    /// Adds to the record `into` the sentences, tags and anchors that only `id` has, and marks `id`
    /// as superseded. Returns the merged record.
    pub fn merge_knowledge(&self, id: &str, into: &str) -> Result<Record> {
        let (lock, project) = self.project.lock()?;
        let knowledge = project.knowledge();
        let (source, target) = (knowledge.get(id)?, knowledge.get(into)?);
        check_mergeable(&source, &target)?;
        // A fresh anchor is hashed anew, since its later verifications stay with the old record.
        let rehash = |anchor: Anchor| match anchor.state {
            AnchorState::Fresh => self.anchor(&anchor.to_string()),
            _ => Ok(anchor),
        };
        let source = self.checked(source);
        let anchors = source.anchors.into_iter().map(rehash).collect::<Result<Vec<_>>>()?;

        let merged = knowledge.change(&lock, &target.id, |record| {
            record.body = merge_text(&record.body, &source.body);
            record.tags = tidy_tags([record.tags.clone(), source.tags].concat());
            record.repo.take_if(|repo| source.repo.as_ref() != Some(repo));
            let known: Vec<_> = record.anchors.iter().map(Anchor::to_string).collect();
            record
                .anchors
                .extend(anchors.into_iter().filter(|it| !known.contains(&it.to_string())));
            Ok(())
        })?;
        knowledge.change(&lock, &source.id, |record| {
            record.status = Status::Superseded;
            Ok(())
        })?;
        self.keep_fresh(merged)
    }
}

fn check_mergeable(source: &Record, target: &Record) -> Result<()> {
    let (cause, hint) = if source.id == target.id {
        ("it is the same record", "name two records")
    } else if !target.is_deliverable() || target.proposed && !source.proposed {
        ("it is superseded, or not yet shared", "merge them the other way round")
    } else {
        return Ok(());
    };
    Err(Error::invalid("into", format!("cannot merge into {}: {cause}", target.id)).hint(hint))
}

/// `kept`, followed by the sentences of `other` that have a word that it lacks.
fn merge_text(kept: &str, other: &str) -> String {
    let known = Stems::of(kept);
    let is_new =
        |part: &&str| !kept.contains(part.trim()) && !Stems::of(part).0.is_subset(&known.0);
    // Dropping sentences would break a code block or a list.
    let is_prose = !other.contains('\n');
    let parts = if is_prose { other.split_inclusive(". ").collect() } else { vec![other] };
    format!("{kept}\n\n{}", parts.into_iter().filter(is_new).collect::<String>())
}
