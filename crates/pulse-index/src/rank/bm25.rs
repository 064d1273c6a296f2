//! The two halves of Okapi BM25.

/// How soon repeats stop counting, and how much length counts against a text.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape {
    k1: f32,
    b: f32,
}

pub(crate) const FILE: Shape = Shape { k1: 2.0, b: 0.5 };
pub(crate) const CHUNK: Shape = Shape { k1: 1.2, b: 0.25 };
pub(crate) const NAMES: Shape = Shape { k1: 0.5, b: 0.5 };

/// Of a term that `holders` of all the `files` have.
pub(crate) fn rarity(holders: u32, files: u32) -> f32 {
    let (holders, others) = (holders as f32, files.saturating_sub(holders) as f32);
    (1.0 + (others + 0.5) / (holders + 0.5)).ln()
}

/// What `count` occurrences are worth in a text of `length` times the average.
pub(crate) fn saturation(count: f32, length: f32, Shape { k1, b }: Shape) -> f32 {
    count * (k1 + 1.0) / (count + k1 * (1.0 - b + b * length))
}
