//! Finds the other side of a link between repositories, such as the handler of a request.

use pulse_graph::{Counterpart, StoredLinks};
use pulse_index::{Index, Lines};
use pulse_store::CodeLocation;

use super::Item;
use crate::{Hit, Pulse};

const MAX_PER_PACKET: usize = 3;
const MAX_PER_POINTER: usize = 2;

/// The counterparts of `pointers` that are in other files than the pointers themselves.
pub(super) fn find(pulse: &Pulse, index: &Index, pointers: &[Hit]) -> Vec<Item> {
    if pointers.is_empty() {
        return Vec::new();
    }
    let links = StoredLinks::open(pulse.location());
    let is_pointed_at = |place: &CodeLocation| {
        pointers.iter().any(|hit| {
            (hit.repo.as_ref(), hit.path.as_ref()) == (Some(&place.repo), Some(&place.path))
        })
    };
    let counterparts_of = |hit: &Hit| {
        let (repo, path) = hit.repo.as_ref().zip(hit.path.as_ref())?;
        let mut sides: Vec<Counterpart> = Vec::new();
        for side in links.counterparts(repo, path, hit.start_line?..=hit.end_line?) {
            let is_new = sides.iter().all(|known| known.place.path != side.place.path);
            if is_new && !is_pointed_at(&side.place) {
                sides.push(side);
            }
            if sides.len() == MAX_PER_POINTER {
                break;
            }
        }
        Some(sides)
    };
    let sides = pointers.iter().filter_map(counterparts_of).flatten().take(MAX_PER_PACKET);
    sides.filter_map(|side| item(pulse, index, side)).collect()
}

fn item(pulse: &Pulse, index: &Index, Counterpart { place, role }: Counterpart) -> Option<Item> {
    let passage =
        index.passage_at(&place.repo, &place.path, place.line, &pulse.viewpoint()).ok()??;
    let title =
        place.symbol.map_or_else(|| role.clone(), |symbol| format!("{symbol}, which {role}"));
    let hit = Hit::of_passage(&passage, Lines { start: place.line, end: place.line });
    Some(Item::new(Hit { title: Some(title), ..hit }, format!("link: {role}")))
}
