//! The tiles of scans and reductions.

use super::{COMMON_WAVE, PORTABLE_THREADS, carry_words, plain, workgroup_words};
use crate::check::{Element, Fold, Operation, Strategy};
use crate::plan::{Moves, Shape, value_form};

/// What a tile may take.
struct Budget {
    threads: u32,
    /// Of one thread, and of one of its runs.
    words: u32,
    run_words: u32,
}

/// Words that a thread holds in registers. A single-pass scan waits for earlier tiles with its own
/// in hand, so it goes faster the more it holds, until fewer workgroups fit on a processor.
fn thread_words(fold: &Fold, strategy: Strategy, carry_words: u32) -> u32 {
    match (fold.operation, strategy, carry_words) {
        // 2^28 `u32`: 371 µs with 15 words, 360 with 30, 366 with 60.
        (Operation::Reduce, ..) if !fold.rows => 32,
        // 2^28 `u32`: 892 µs with 30 words, 808 with 45, 782 with 60, 822 with 75.
        (_, Strategy::Wave, 1) => 60,
        // 2^28 `f32`: 1,189 µs with 45 words, 942 with 60. Its chain takes tiles at a fixed rate.
        (.., 1) if fold.deterministic => 60,
        // 2^26 packed `vec3<f32>`: 764 µs with 30 words, 696 with 45, 738 with 60.
        // 2^28 `u32` without waves: 872 µs with 45 words, 988 with 60.
        _ => 50,
    }
}

/// Each round costs barriers and code.
const MAX_ROUNDS: u32 = 6;

/// A run's restarts are the bits of one word.
const MAX_RESTARTING_RUN: u32 = 32;

/// Fewer threads come nowhere near filling a cache line with one access, so they don't use stripes.
const MIN_STRIPED_HOLDERS: u32 = 24;

/// Stripes should start on a 32-byte sector of memory. Without that, a scan took 1% longer.
const SECTOR_WORDS: u32 = 8;

/// Earlier tiles that are polled at once. Deterministic, 2^28 `f32`: 865 µs with 64, 829 with 128, and no less with 192.
fn window(fold: &Fold) -> u32 {
    if fold.deterministic { 128 } else { COMMON_WAVE }
}

/// For a scan of single words without waves, in one pass and with the default workgroup.
pub fn squares(fold: &Fold, strategy: Strategy) -> Option<Shape> {
    let is_plain = fold.operation != Operation::Reduce && !fold.restarts() && value_form(fold).leaves.len() == 1;
    let suits = strategy == Strategy::Shared && is_plain && [fold.input().stride, fold.element.stride] == [4; 2];
    // Deterministic, 2^28 `f32`: 955 µs with a side of 48, 836 with 56, 860 with 60, and 964 in stripes.
    // With waves, `u32` took 818 µs against 778 in stripes, and wider elements gained at most 3%.
    suits.then(|| Shape { moves: Moves::InSquares, run: 56, window: window(fold), ..plain(4 * 56, strategy) })
}

/// For a scan with waves, in one pass and with the default workgroup, of elements whose size suits runs of 16 words.
/// Each thread needs registers besides those for its elements, so fewer threads hold more between them.
pub fn few_threads(fold: &Fold, strategy: Strategy) -> Option<Shape> {
    let (stride, value) = (fold.element.stride, value_form(fold));
    // With 256 threads and then 128: 2^28 `u32`, 749 and 753 µs. 2^26 packed `vec3<u32>`, 604 and 605.
    // 2^27 `f16`, 255 and 238.
    let is_single_word = value.stride == 4 && !fold.restarts();
    let fills_runs =
        stride.is_power_of_two() && stride <= 32 && fold.input().stride == stride && value.stride <= stride;
    // With more threads, then with 128 threads of 64 words and of 80: 2^27 affine maps took 784, 769 and 775 µs.
    // 2^27 `u32 segmented`: 638, 594 and 597. 2^26 2×2 matrices: 842, 832 and 796.
    let words = if stride >= 16 && !fold.restarts() { 80 } else { 64 };
    let suits = strategy == Strategy::Wave && !fold.deterministic && !is_single_word && fills_runs;
    suits.then(|| within(fold, strategy, Budget { threads: 128, words, run_words: 16 }))
}

pub fn shape(fold: &Fold, workgroup: Option<u32>, strategy: Strategy) -> Shape {
    let words = thread_words(fold, strategy, carry_words(fold));
    let shape =
        within(fold, strategy, Budget { threads: workgroup.unwrap_or(PORTABLE_THREADS), words, run_words: words });
    Shape { threads: workgroup.unwrap_or(shape.threads), ..shape }
}

/// The longest round that fits in workgroup memory, and as many of them as fit in registers.
fn within(fold: &Fold, strategy: Strategy, budget: Budget) -> Shape {
    let (value, carry_words, threads) = (value_form(fold), carry_words(fold), budget.threads);
    let slot_spacing = plain(threads, strategy).slot_spacing;
    // The look-back keeps three carries in WGSL's layout, or one and a window's flags. 16 words are for its tile and for rounding.
    let carry = Element::new(value.ty.clone(), false).words() + 8;
    let reserved = 16 + (3 * carry).max(carry + COMMON_WAVE);
    let fits = |holders: u32, staging: u32| {
        let per_holder = staging + u32::from(fold.is_segmented());
        reserved + holders * per_holder + holders.div_ceil(slot_spacing) * carry_words <= workgroup_words(threads)
    };

    // What a holder loads and what it then computes aren't in registers at the same time.
    let held = fold.input().words().max(value.words());
    let mut strides = vec![fold.input().stride];
    strides.extend(
        Some(fold.element.stride).filter(|stride| fold.operation != Operation::Reduce && *stride != strides[0]),
    );
    let step = if strides.iter().all(|stride| stride % 4 == 0) { 1 } else { 2 };
    let [items, longest] = [budget.words, budget.run_words].map(|words| (words / held).max(step));
    let longest = if fold.restarts() { longest.min(MAX_RESTARTING_RUN) } else { longest };

    let striped = (step..=longest).step_by(step as usize).flat_map(|run| {
        let run_words: Vec<_> = strides.iter().map(|stride| run * stride / 4).collect();
        let staging = run_words.iter().map(|words| words | 1).sum();
        let holders =
            (MIN_STRIPED_HOLDERS..=threads).filter(move |holders| run_words.iter().all(|words| holders % words == 0));
        holders.filter(move |&holders| fits(holders, staging)).map(move |holders| (run, holders))
    });
    let best =
        striped.max_by_key(|&(run, holders)| run * holders * holders * if holders % SECTOR_WORDS == 0 { 5 } else { 4 });
    let most_direct = || (1..=threads).rfind(|&holders| fits(holders, 0)).unwrap_or(1);
    let (run, holders) = best.unwrap_or_else(|| (longest / step * step, most_direct()));
    Shape {
        threads: holders.next_multiple_of(COMMON_WAVE),
        moves: if best.is_some() { Moves::InStripes } else { Moves::Direct },
        holders,
        run,
        rounds: (items / run).min(MAX_ROUNDS),
        carry_words,
        window: holders.min(window(fold)),
        ..plain(threads, strategy)
    }
}
