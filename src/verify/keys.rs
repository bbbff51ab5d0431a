//! Keys for sorts and histograms.

use fastrand::Rng;

use super::{Case, Pattern, moves};
use crate::check::{Kernel, Operation, Scalar};

/// [`Pattern::Few`] has this many different keys.
const FEW: usize = 16;

pub const PATTERNS: [Pattern; 6] =
    [Pattern::Random, Pattern::Few, Pattern::Equal, Pattern::Sorted, Pattern::Reversed, Pattern::Extreme];

pub fn fill(kernel: &Kernel, key: Scalar, case: &Case, words: &mut [u32]) {
    let random = &mut Rng::with_seed(case.seed);
    let range = kernel.range();
    let any = |random: &mut Rng| match range {
        Some(range) => (range.start as u64).wrapping_add(random.u64(..u64::from(range.buckets))) & key.mask(),
        None => random.u64(..) & key.mask(),
    };
    let choices: Vec<_> = match case.pattern {
        Pattern::Few => (0..FEW).map(|_| any(random)).collect(),
        Pattern::Equal => vec![any(random)],
        Pattern::Extreme => {
            // Zeros, infinities and NaNs of both signs, and what lies around a range's ends, in the high word too.
            let mut edges = vec![0, key.top_bit(), key.of_float(f64::INFINITY), key.of_float(f64::NEG_INFINITY)];
            edges.extend(
                range.iter().flat_map(|it| [0, it.buckets.into(), 1 << 32].map(|step| (it.start + step) as u64)),
            );
            edges.iter().flat_map(|edge| [0, 1, u64::MAX].map(|step| edge.wrapping_add(step) & key.mask())).collect()
        }
        _ => Vec::new(),
    };
    let choose = |_| if choices.is_empty() { any(random) } else { choices[random.usize(..choices.len())] };
    let mut keys: Vec<u64> = (0..case.len).map(choose).collect();
    if matches!(case.pattern, Pattern::Sorted | Pattern::Reversed) {
        match &kernel.operation {
            Operation::Sort(sort) => keys.sort_unstable_by(|&a, &b| moves::compare_keys(sort, a, b)),
            _ => keys.sort_unstable(),
        }
    }
    if case.pattern == Pattern::Reversed {
        keys.reverse();
    }
    for (bits, words) in keys.into_iter().zip(words.chunks_mut(key.bytes() as usize / 4)) {
        words.copy_from_slice(&[bits as u32, (bits >> 32) as u32][..words.len()]);
    }
}
