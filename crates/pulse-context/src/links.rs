//! Seeing across repositories: symbols, impact, and the other side of a link.

use std::time::Duration;

use pulse_base::Result;
use pulse_graph::{Counterpart, StoredLinks, Symbols, Workspace};
use pulse_index::{Index, Lines};
use pulse_store::knowledge::{Anchor, Effort};
use pulse_store::{Place, Record};
use schemars::JsonSchema;
use serde::Serialize;

use crate::packet::Offer;
use crate::{Hit, Item, Pulse};

/// The other sides that one packet points at, and that one pointer brings along.
const MOST_COUNTERPARTS: usize = 3;
const MOST_FOR_ONE_POINTER: usize = 2;
/// Finding links takes a parse of many files, and new ones are rare.
const LINKS_TRUSTED_FOR: Duration = Duration::from_secs(300);

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Impact {
    #[serde(flatten)]
    pub code: pulse_graph::Impact,
    /// The records that are anchored to the target or to what depends on it, or that name it.
    pub knowledge: Vec<Hit>,
}

impl Pulse {
    /// The files of every repository as they are now, for questions about their code.
    pub fn workspace(&self) -> Result<Workspace> {
        Workspace::open(self.location())
    }

    /// The definitions and references of a plain or qualified name.
    pub fn symbol(&self, name: &str) -> Result<Symbols> {
        self.workspace()?.symbol(name)
    }

    /// What depends on a symbol, on `REPO:PATH`, or on a route such as `GET /users/:id`.
    pub fn impact(&self, target: &str) -> Result<Impact> {
        self.with_knowledge(self.workspace()?.impact(target)?, Some(target.trim()))
    }

    /// What depends on the code that has changed since `revision`.
    pub fn impact_of_changes(&self, revision: &str) -> Result<Impact> {
        self.with_knowledge(self.workspace()?.impact_of_changes(revision)?, None)
    }

    fn with_knowledge(&self, code: pulse_graph::Impact, target: Option<&str>) -> Result<Impact> {
        let affected = code.affected.iter().filter(|it| it.confident).map(|it| &it.place);
        let places: Vec<_> = code.targets.iter().chain(affected).collect();
        let names = code.targets.iter().filter_map(|place| place.symbol.as_deref());
        let names: Vec<_> = names.chain(target).filter(|name| is_distinctive(name)).collect();

        let mut records = self.project().knowledge().list()?.records;
        records.retain(Record::is_deliverable);
        self.location().check_anchors(&mut records, Effort::Thorough);
        let is_anchored = |record: &Record| {
            record.anchors.iter().any(|anchor| places.iter().any(|place| covers(anchor, place)))
        };
        records.retain(|record| {
            is_anchored(record) || names.iter().any(|name| names_it(record, name))
        });
        records.sort_by_key(|record| !is_anchored(record));
        Ok(Impact { code, knowledge: records.iter().map(Hit::of_record).collect() })
    }

    /// Finds the links between repositories if that was never done, or, with `when_old`, not lately.
    pub(crate) fn keep_links(&self, when_old: bool) -> Result<()> {
        let is_due =
            StoredLinks::age(self.project()).is_none_or(|age| when_old && age > LINKS_TRUSTED_FOR);
        if is_due && self.project().repos().len() > 1 {
            self.workspace()?.refresh_links()
        } else {
            Ok(())
        }
    }

    /// Where a pointer is one side of a link between repositories, points at the other side too.
    pub(crate) fn offer_counterparts(&self, offer: &mut Offer, index: &Index) {
        let pointers: Vec<_> = offer.hits().filter(|hit| hit.path.is_some()).cloned().collect();
        if pointers.is_empty() {
            return;
        }
        let links = StoredLinks::open(self.location());
        let is_offered = |place: &Place| {
            pointers.iter().any(|hit| {
                (hit.repo.as_ref(), hit.path.as_ref()) == (Some(&place.repo), Some(&place.path))
            })
        };
        let other_sides = |hit: &Hit| {
            let (repo, path) = hit.repo.as_ref().zip(hit.path.as_ref())?;
            let mut sides: Vec<Counterpart> = Vec::new();
            for side in links.counterparts(repo, path, hit.start_line?..=hit.end_line?) {
                if !is_offered(&side.place)
                    && sides.iter().all(|known| known.place.path != side.place.path)
                {
                    sides.push(side);
                }
                if sides.len() == MOST_FOR_ONE_POINTER {
                    break;
                }
            }
            Some(sides)
        };
        for side in pointers.iter().filter_map(other_sides).flatten().take(MOST_COUNTERPARTS) {
            if let Some(item) = self.counterpart_item(index, side) {
                self.offer_pointer(offer, item);
            }
        }
    }

    fn counterpart_item(
        &self,
        index: &Index,
        Counterpart { place, role }: Counterpart,
    ) -> Option<Item> {
        let passage =
            index.passage_at(&place.repo, &place.path, place.line, &self.viewpoint()).ok()??;
        let title =
            place.symbol.map_or_else(|| role.clone(), |symbol| format!("{symbol}, which {role}"));
        let hit = Hit::of_passage(&passage, Lines { start: place.line, end: place.line });
        Some(Item {
            hit: Hit { title: Some(title), ..hit },
            reasons: vec![format!("link: {role}")],
        })
    }
}

/// An anchor on a type covers its members, and one on a member is part of its type.
fn covers(anchor: &Anchor, place: &Place) -> bool {
    let is_in_file =
        [Some(&anchor.path), anchor.renamed_from.as_ref()].contains(&Some(&place.path));
    let shares_name = |(anchored, symbol): (&String, &String)| {
        let anchored = anchored.replace("::", ".").replace('#', ".");
        let (anchored, symbol) = (format!(".{anchored}."), format!(".{symbol}."));
        symbol.contains(&anchored) || anchored.starts_with(&symbol)
    };
    anchor.repo == place.repo
        && is_in_file
        && anchor.symbol.as_ref().zip(place.symbol.as_ref()).is_none_or(shares_name)
}

/// `refresh` is also a word of English; `refreshToken` and `/users/:id` are only names.
fn is_distinctive(name: &str) -> bool {
    name.contains(['_', '.', '/']) || name.chars().skip(1).any(char::is_uppercase)
}

fn names_it(record: &Record, name: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || c == '_';
    [&record.title, &record.body].iter().any(|text| {
        text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(continues) && !text[at + name.len()..].starts_with(continues)
        })
    })
}
