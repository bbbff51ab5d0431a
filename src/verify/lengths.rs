//! The lengths at which kernels go wrong.

use crate::plan::{MAX_GRID, Shape};

pub fn choose(shape: Shape, longest: u32, random: &mut fastrand::Rng) -> Vec<u32> {
    let (round, tile) = (shape.round_len(), shape.tile_len());
    let waves = [4, 8, 16, 32, 64, 128];
    let edges = waves.into_iter().chain([1, shape.run, 32 * shape.run, shape.holders, round, tile, 2 * tile]);
    let mut lengths: Vec<u32> = edges.flat_map(|edge| [edge - 1, edge, edge + 1]).collect();

    // Past one and two windows of the look-back, the parts of a multi-pass kernel, and one row of a dispatch.
    let tile_counts = [33, 70, shape.max_parts, MAX_GRID];
    lengths.extend(tile_counts.map(|tiles| tiles.saturating_mul(tile).saturating_add(1)));
    lengths.extend([tile, 8 * tile, longest].map(|bound| random.u32(bound / 2..=bound)));

    lengths.retain(|&len| len <= longest);
    lengths.sort_unstable();
    lengths.dedup();
    lengths
}

/// Rows and segments within a run, and across runs, rounds and many tiles.
pub fn width(shape: Shape, len: u32, random: &mut fastrand::Rng) -> u32 {
    let (round, tile) = (shape.round_len(), shape.tile_len());
    let widths = [1, 2, 3, shape.run, 101, round + 1, tile, 3 * tile + 1, len / 2, len, len + 5];
    widths[random.usize(..widths.len())].max(1)
}
