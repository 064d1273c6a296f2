//! Keeps segments few, since each costs every hook, and free of deleted text.

use tantivy::{IndexWriter, Segment, SegmentReader};

/// A segment with this much text is never merged for the sake of the count.
const FULL: u64 = 64 << 20;
/// A merge maps all that it reads, so this bounds its memory.
const LARGEST_MERGE: u64 = 256 << 20;
/// Beside the full ones. A first build leaves room for the small segments of later updates.
const MOST_SEGMENTS: usize = 4;
const MOST_FRESH_SEGMENTS: usize = 2;
/// A segment joins a merge only if it is at most this many times the size of the rest.
const GROWTH: u64 = 4;
/// Deleted text may be one part in this many of the live text.
const WASTE: u64 = 5;

/// In bytes of text.
#[derive(Debug, Clone, Copy, Default)]
struct Size {
    live: u64,
    deleted: u64,
}

impl Size {
    fn of(segment: &Segment) -> tantivy::Result<Self> {
        let reader = SegmentReader::open(segment)?;
        let lengths = reader.fast_fields().u64("length")?;
        let mut size = Self::default();
        for doc in 0..reader.max_doc() {
            let tally = if reader.is_deleted(doc) { &mut size.deleted } else { &mut size.live };
            *tally += lengths.first(doc).unwrap_or_default();
        }
        Ok(size)
    }

    fn is_wasteful(self) -> bool {
        self.deleted * WASTE > self.live
    }
}

pub(super) fn compact(mut writer: IndexWriter, is_fresh: bool) -> tantivy::Result<()> {
    let segments = writer.index().searchable_segments()?;
    let sizes: Vec<_> = segments.iter().map(Size::of).collect::<Result<_, _>>()?;
    let ids: Vec<_> = segments.into_iter().map(|segment| segment.id()).collect();
    let groups = plan(&sizes, if is_fresh { MOST_FRESH_SEGMENTS } else { MOST_SEGMENTS });
    let ids_of = |group: &[usize]| group.iter().map(|&place| ids[place]).collect::<Vec<_>>();
    let merges: Vec<_> = groups.iter().map(|group| writer.merge(&ids_of(group))).collect();
    super::step("index::merge").map_err(std::io::Error::other)?;
    merges.into_iter().try_for_each(|merge| merge.wait().map(drop))?;
    writer.garbage_collect_files().wait()?;
    writer.wait_merging_threads()
}

/// The groups to merge, as places in `sizes`.
fn plan(sizes: &[Size], most: usize) -> Vec<Vec<usize>> {
    let mut small: Vec<_> = (0..sizes.len()).filter(|&place| sizes[place].live < FULL).collect();
    small.sort_by_key(|&place| sizes[place].live);
    let (mut chosen, mut gathered) = (Vec::new(), 0);
    if small.len() > most {
        for &place in &small {
            let is_enough = small.len() - chosen.len() < most;
            if is_enough && sizes[place].live > gathered * GROWTH {
                break;
            }
            chosen.push(place);
            gathered += sizes[place].live;
        }
    }

    let sum = |part: fn(&Size) -> u64| sizes.iter().map(part).sum();
    if (Size { live: sum(|size| size.live), deleted: sum(|size| size.deleted) }).is_wasteful() {
        let wasteful = |place: &usize| sizes[*place].is_wasteful() && !chosen.contains(place);
        chosen.extend((0..sizes.len()).filter(wasteful).collect::<Vec<_>>());
    }

    let mut groups: Vec<Vec<usize>> = Vec::new();
    for place in chosen {
        let live = |group: &[usize]| group.iter().map(|&place| sizes[place].live).sum::<u64>();
        match groups.last_mut().filter(|group| live(group) + sizes[place].live <= LARGEST_MERGE) {
            Some(group) => group.push(place),
            None => groups.push(vec![place]),
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn live(megabytes: &[u64]) -> Vec<Size> {
        megabytes.iter().map(|size| Size { live: size << 20, deleted: 0 }).collect()
    }

    #[test]
    fn few_segments_are_left_alone() {
        assert!(plan(&live(&[300, 300, 300, 20, 20, 1, 1]), 4).is_empty());
    }

    #[test]
    fn a_small_update_does_not_rewrite_large_segments() {
        assert_eq!(plan(&live(&[60, 50, 10, 1, 1]), 4), [[3, 4]]);
    }

    #[test]
    fn the_segments_of_many_cores_merge_in_bounded_groups() {
        assert_eq!(plan(&live(&[60; 8]), 2), [[0, 1, 2, 3], [4, 5, 6, 7]]);
    }

    #[test]
    fn deleted_text_is_dropped_once_it_matters() {
        let with_deleted = |deleted| [Size { live: 1000, deleted: 0 }, Size { live: 100, deleted }];
        assert!(plan(&with_deleted(200), 4).is_empty());
        assert_eq!(plan(&with_deleted(300), 4), [[1]]);
    }
}
