//! A quantized embedding, with one byte per dimension, and the key that it is stored under.

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;

pub(crate) const DIMENSIONS: usize = 384;

/// The hash of a text.
pub(crate) type Key = u64;

/// A text's embedding, of unit length.
///
/// All fields are bytes, so the layout is the same in memory, on disk and on the server's socket.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Vector {
    /// A little-endian `f32`, which scales the components to a length of one.
    scale: [u8; 4],
    components: Components,
}

/// Three rows, because `bytemuck` supports only certain array lengths.
type Components = [[i8; DIMENSIONS / 3]; 3];

impl Vector {
    /// Quantizes `values` to bytes, and normalises them to unit length.
    pub(crate) fn quantize(values: &[f32; DIMENSIONS]) -> Self {
        let largest = values.iter().fold(0.0_f32, |largest, value| largest.max(value.abs()));
        if !largest.is_normal() {
            return Self::zeroed();
        }
        let mut components = Components::zeroed();
        for (component, value) in components.as_flattened_mut().iter_mut().zip(values) {
            *component = (value / largest * 127.0).round() as i8;
        }
        let length = (dot(&components, &components) as f32).sqrt();
        Self { scale: length.recip().to_le_bytes(), components }
    }

    /// The cosine: 1 for the same meaning, about 0 for unrelated texts.
    pub fn similarity(&self, other: &Self) -> f32 {
        let scale = |vector: &Self| f32::from_le_bytes(vector.scale);
        let cosine = dot(&self.components, &other.components) as f32 * scale(self) * scale(other);
        // Only a damaged vector gives a cosine above 1, and it must not win every search.
        if cosine.abs() < 1.001 { cosine } else { 0.0 }
    }
}

/// Compiled once for each instruction set; the best one is chosen at run time.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2", "aarch64+neon+dotprod"))]
fn dot(left: &Components, right: &Components) -> i32 {
    let pairs = left.as_flattened().iter().zip(right.as_flattened());
    pairs.map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    fn random_values(seed: u64) -> [f32; DIMENSIONS] {
        let mut random = fastrand::Rng::with_seed(seed);
        std::array::from_fn(|_| random.f32() - 0.4)
    }

    pub(crate) fn random_vector(seed: u64) -> Vector {
        Vector::quantize(&random_values(seed))
    }

    #[test]
    fn quantizing_keeps_the_cosine() {
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        for seed in 0..200 {
            let (a, b) = (random_values(seed), random_values(seed / 2));
            let exact = dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt();
            let quantized = Vector::quantize(&a).similarity(&Vector::quantize(&b));
            assert!((exact - quantized).abs() < 0.002, "seed {seed}: {exact} became {quantized}");
        }
    }

    #[test]
    fn empty_and_damaged_vectors_resemble_nothing() {
        let sound = random_vector(1);
        assert_eq!(Vector::quantize(&[0.0; DIMENSIONS]).similarity(&sound), 0.0);
        for scale in [f32::NAN, f32::INFINITY, 1e9] {
            assert_eq!(Vector { scale: scale.to_le_bytes(), ..sound }.similarity(&sound), 0.0);
        }
    }
}
