//! The merge policy: keeps segments few, since every hook opens each one, and drops deleted text.

use itertools::Itertools;
use tantivy::index::SegmentId;
use tantivy::{Index, IndexWriter, Segment, SegmentReader};

/// A segment with this much text is merged only to drop deleted text.
const FULL_SEGMENT_BYTES: u64 = 64 << 20;
/// A merge memory-maps all its input, so this bounds its memory.
const MAX_MERGE_BYTES: u64 = 256 << 20;
/// Not counting full segments. A first build leaves room for the small segments of later updates.
const MAX_SEGMENTS: usize = 4;
const MAX_FRESH_SEGMENTS: usize = 2;
/// A segment joins a merge only if it is at most this many times the size of the rest.
const MAX_SIZE_RATIO: u64 = 4;
/// Deleted text is dropped once it exceeds one part in this many of the live text.
const LIVE_PER_DELETED: u64 = 5;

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
            let total = if reader.is_deleted(doc) { &mut size.deleted } else { &mut size.live };
            *total += lengths.first(doc).unwrap_or_default();
        }
        Ok(size)
    }

    fn is_wasteful(self) -> bool {
        self.deleted * LIVE_PER_DELETED > self.live
    }
}

/// When a compaction runs, which says how much time it may take.
#[derive(Clone, Copy)]
pub(super) enum Occasion {
    FirstBuild,
    Update,
    /// Nobody is waiting.
    Idle,
}

/// The groups of segments to merge.
pub(super) fn merges(index: &Index, occasion: Occasion) -> tantivy::Result<Vec<Vec<SegmentId>>> {
    let segments = index.searchable_segments()?;
    let sizes: Vec<_> = segments.iter().map(Size::of).collect::<Result<_, _>>()?;
    let ids: Vec<_> = segments.into_iter().map(|segment| segment.id()).collect();
    let groups = match occasion {
        Occasion::FirstBuild => plan(&sizes, MAX_FRESH_SEGMENTS),
        Occasion::Update => plan(&sizes, MAX_SEGMENTS),
        Occasion::Idle => Vec::from_iter(largest_pair(&sizes)),
    };
    Ok(groups.iter().map(|group| group.iter().map(|&position| ids[position]).collect()).collect())
}

pub(super) fn merge(mut writer: IndexWriter, groups: &[Vec<SegmentId>]) -> tantivy::Result<()> {
    let merges: Vec<_> = groups.iter().map(|group| writer.merge(group)).collect();
    super::fail_point("index::merge").map_err(std::io::Error::other)?;
    merges.into_iter().try_for_each(|merge| merge.wait().map(drop))?;
    writer.garbage_collect_files().wait()?;
    writer.wait_merging_threads()
}

/// The two largest segments that are not full, if they are of like size, as a first build's are.
fn largest_pair(sizes: &[Size]) -> Option<Vec<usize>> {
    let live = |position: &usize| sizes[*position].live;
    let small = (0..sizes.len()).filter(|it| live(it) < FULL_SEGMENT_BYTES);
    let (first, second) = small.k_largest_by_key(2, live).collect_tuple()?;
    (live(&first) <= live(&second) * MAX_SIZE_RATIO).then(|| vec![first, second])
}

/// The groups to merge, as indexes into `sizes`.
fn plan(sizes: &[Size], max_segments: usize) -> Vec<Vec<usize>> {
    let mut small: Vec<_> =
        (0..sizes.len()).filter(|&position| sizes[position].live < FULL_SEGMENT_BYTES).collect();
    small.sort_by_key(|&position| sizes[position].live);
    let (mut chosen, mut gathered) = (Vec::new(), 0);
    if small.len() > max_segments {
        for &position in &small {
            let is_enough = small.len() - chosen.len() < max_segments;
            if is_enough && sizes[position].live > gathered * MAX_SIZE_RATIO {
                break;
            }
            chosen.push(position);
            gathered += sizes[position].live;
        }
    }

    let sum = |part: fn(&Size) -> u64| sizes.iter().map(part).sum();
    if (Size { live: sum(|size| size.live), deleted: sum(|size| size.deleted) }).is_wasteful() {
        let wasteful =
            |position: &usize| sizes[*position].is_wasteful() && !chosen.contains(position);
        chosen.extend((0..sizes.len()).filter(wasteful).collect::<Vec<_>>());
    }

    let mut groups: Vec<Vec<usize>> = Vec::new();
    let live = |group: &[usize]| group.iter().map(|&it| sizes[it].live).sum::<u64>();
    for position in chosen {
        let fits = |group: &&mut Vec<usize>| live(group) + sizes[position].live <= MAX_MERGE_BYTES;
        match groups.last_mut().filter(fits) {
            Some(group) => group.push(position),
            None => groups.push(vec![position]),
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
    fn idle_time_joins_a_first_builds_halves_and_leaves_small_updates_apart() {
        assert_eq!(largest_pair(&live(&[300, 1, 20, 30])), Some(vec![3, 2]));
        assert_eq!(largest_pair(&live(&[300, 1, 50])), None);
    }

    #[test]
    fn deleted_text_is_dropped_once_it_matters() {
        let with_deleted = |deleted| [Size { live: 1000, deleted: 0 }, Size { live: 100, deleted }];
        assert!(plan(&with_deleted(200), 4).is_empty());
        assert_eq!(plan(&with_deleted(300), 4), [[1]]);
    }
}
