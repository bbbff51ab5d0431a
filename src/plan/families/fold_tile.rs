//! Chooses the tile of a scan or a reduction.
//!
//! A single-pass scan waits for earlier tiles with its own in hand. So it goes faster the more it holds, until fewer
//! workgroups fit on a processor.

use super::staging::{Round, SECTOR_WORDS, Staging, UNSLICED, works_in_stripes};
use super::tiers::Tier;
use crate::check::{Fold, FoldKind, Kernel, Strategy};
use crate::plan::layers::{COMMON_WAVE, MAX_HINTED_WORDS, PORTABLE_THREADS};
use crate::plan::{Policy, Tile};

/// This says how elements get from the buffer to the threads that combine them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadAlgorithm {
    Direct,
    /// Neighbouring threads load neighbouring words, and exchange them in workgroup memory, at most
    /// `slice` of a thread's at a time.
    Striped {
        slice: u32,
    },
    /// Teams of threads take turns to transpose a square of words there.
    Transposed,
}

pub struct Shape {
    pub tile: Tile,
    pub load: LoadAlgorithm,
}

impl Shape {
    fn new(Round { items, active_threads, .. }: Round, rounds: u32, load: LoadAlgorithm) -> Self {
        let threads = active_threads.next_multiple_of(COMMON_WAVE);
        Self { tile: Tile { threads, active_threads, items_per_thread: items, rounds }, load }
    }
}

/// A tile may take this many threads, words in each, and words in each for a round that isn't sliced.
#[derive(Clone, Copy)]
struct Budget(u32, u32, u32);

/// A `u32` reduction runs at 0.99 of a copy.
const REDUCTION: Budget = Budget(PORTABLE_THREADS, 32, 32);
/// Rows of `u32`s are reduced at 0.85 of a copy.
const FEW_THREADS_SHORT: Budget = Budget(128, 32, 16);
/// A `u32` scan runs at 0.95 of a copy.
const SINGLE_WORDS: Budget = Budget(PORTABLE_THREADS, 60, 60);
/// Affine maps of two words run at 0.92 of a copy, and a segmented `u32` scan at 0.92.
const FEW_THREADS: Budget = Budget(128, 64, 16);
/// 2×2 matrices run at 0.88 of a copy, and rows of `u32`s at 0.91.
const FEW_THREADS_LONG: Budget = Budget(128, 80, 16);
/// A packed `vec3<f32>` runs at 0.87 of a copy.
const OTHERS: Budget = Budget(PORTABLE_THREADS, 50, 50);
/// 4×4 matrices run at 0.5 of a copy.
const WIDE_SCAN: Budget = Budget(128, 128, 128);
const WIDE_REDUCTION: Budget = Budget(128, 64, 64);
/// Keys, or a costly operator, need more threads to keep a processor busy.
const BUSY: Budget = Budget(PORTABLE_THREADS, 32, 32);
/// A scan of 2^16 `u32`s takes 1.4 times as long as a copy.
const SHORT_WORDS: u32 = 16;
/// With a carry of several words, more than these spill on an Apple M1. Scans of wide elements, reductions by key
/// and costly operators get half.
const PORTABLE_WORDS: u32 = 32;
/// An Adreno 660 has registers for a wider carry only in a workgroup of so few threads.
pub const WIDEST_PORTABLE_CARRY: u32 = 13;
const CRAMPED_THREADS: u32 = 64;
/// A `u32` scan without waves runs at 0.87 of a copy, in squares with this side.
const TRANSPOSED_SIDE: u32 = 56;

/// FXC's time grows faster than a pass's length. With so few words in a thread, a scan in three passes is no slower.
const UNITY_WORDS: u32 = 16;

/// Past these, a workgroup's scan takes longer than memory does.
const MAX_NARROW_WORDS: u32 = 4;
const MAX_CHEAP_OPERATIONS: u32 = 16;

/// A thread's restarts in a round are the bits of one word.
const MAX_RESTARTING_ITEMS: u32 = 32;

pub struct Tiler<'a> {
    pub kernel: &'a Kernel,
    pub fold: &'a Fold,
    pub strategy: Strategy,
    pub tier: Tier,
    pub carry_words: u32,
    pub policy: Policy,
}

impl Tiler<'_> {
    pub fn shape(&self, is_single_pass: bool) -> Shape {
        if self.is_unstaged() {
            let items_per_thread = self.most_items(self.words(SHORT_WORDS)).max(1);
            let threads = self.kernel.hints.workgroup.unwrap_or(PORTABLE_THREADS);
            return Shape {
                tile: Tile { items_per_thread, ..Tile::of_one_item_each(threads) },
                load: LoadAlgorithm::Direct,
            };
        }
        let rounds = self.in_rounds(is_single_pass);
        // Slices cost some of memory's speed, so they must at least halve the workgroup's scans.
        let is_longer = |sliced: &Shape| sliced.tile.items_per_thread >= 2 * rounds.tile.items_per_thread;
        let mut shape = self.in_slices().filter(is_longer).unwrap_or(rounds);
        shape.tile.threads = self.kernel.hints.workgroup.unwrap_or(shape.tile.threads);
        shape
    }

    /// Says whether a reduction takes its elements in any order. A long one would be 4% slower for it.
    pub fn is_unstaged(&self) -> bool {
        self.tier == Tier::Short
            && self.fold.commutes()
            && self.kernel.reduces_whole()
            && self.held() <= MAX_NARROW_WORDS
    }

    fn in_rounds(&self, is_single_pass: bool) -> Shape {
        let Self { kernel, fold, strategy, carry_words, .. } = *self;
        let (input, stride, value) = (kernel.source.element.stride, kernel.result().stride, fold.accumulator());
        let (restarts, is_scan) = (kernel.parts.restart(), fold.kind != FoldKind::Reduce);
        if is_single_pass && kernel.hints.workgroup.is_none() && self.tier != Tier::Short {
            // Without waves a workgroup's scan costs more, so single words take one round.
            if strategy == Strategy::Shared
                && is_scan
                && kernel.hints.items.is_none()
                && !restarts
                && value.leaves.len() == 1
                && [input, stride, value.stride] == [4; 3]
                && works_in_stripes(kernel) == [false; 2]
            {
                let tile = Tile { items_per_thread: TRANSPOSED_SIDE, ..Tile::of_one_item_each(4 * TRANSPOSED_SIDE) };
                return Shape { tile, load: LoadAlgorithm::Transposed };
            }
            // Each thread needs registers besides those for its elements, so fewer threads hold more between them.
            let fills_rounds = stride.is_power_of_two() && stride <= 32 && input == stride && value.stride <= stride;
            if strategy == Strategy::Wave && fills_rounds && is_scan && kernel.parts.keys.is_some() {
                return self.within(FEW_THREADS_SHORT);
            } else if strategy == Strategy::Wave && fills_rounds && (value.stride != 4 || restarts) {
                let has_registers_left =
                    if restarts { stride == 4 && !kernel.parts.are_flagged() } else { stride >= 16 };
                return self.within(if has_registers_left { FEW_THREADS_LONG } else { FEW_THREADS });
            }
        }
        let Budget(threads, words, round_words) = match carry_words {
            _ if !is_scan && !restarts => REDUCTION,
            _ if !is_scan => FEW_THREADS_SHORT,
            1 if strategy == Strategy::Wave || fold.deterministic => SINGLE_WORDS,
            _ => OTHERS,
        };
        self.within(Budget(kernel.hints.workgroup.unwrap_or(threads), words, round_words))
    }

    /// Returns a tile of one long round that is staged in slices, for a kernel that its workgroup's scans slow down.
    fn in_slices(&self) -> Option<Shape> {
        let Self { kernel, fold, .. } = *self;
        let is_scan = fold.kind != FoldKind::Reduce;
        let changes_size = is_scan && kernel.source.element.stride != kernel.result().stride;
        let Budget(threads, words, _) = match kernel.hints.workgroup {
            _ if fold.deterministic => return None,
            None if self.held() > MAX_NARROW_WORDS && is_scan => WIDE_SCAN,
            None if self.held() > MAX_NARROW_WORDS => WIDE_REDUCTION,
            _ if self.held() > MAX_NARROW_WORDS => OTHERS,
            _ if kernel.parts.keys.is_some() || self.is_costly() => BUSY,
            _ if kernel.reduces_parts() => FEW_THREADS_SHORT,
            _ if changes_size => FEW_THREADS,
            _ => return None,
        };
        let (threads, words) = (kernel.hints.workgroup.unwrap_or(threads), self.words(words));
        let round = self.staging(threads).longest(self.most_items(words), &[SECTOR_WORDS, 2 * SECTOR_WORDS])?;
        Some(Shape::new(round, 1, LoadAlgorithm::Striped { slice: round.slice }))
    }

    /// Returns the longest round that fits in workgroup memory, and as many of them as fit in registers.
    fn within(&self, Budget(threads, words, round_words): Budget) -> Shape {
        let (staging, words) = (self.staging(threads), self.words(words));
        let (step, most) = (staging.step(), self.most_items(words.min(round_words)).max(staging.step()));
        let direct = || Round { items: most / step * step, active_threads: staging.most_direct(), slice: UNSLICED };
        let (round, load) = match staging.longest(most, &[UNSLICED]) {
            Some(round) => (round, LoadAlgorithm::Striped { slice: UNSLICED }),
            None => (direct(), LoadAlgorithm::Direct),
        };
        Shape::new(round, ((words / self.held()).max(step) / round.items).min(self.policy.max_rounds), load)
    }

    fn staging(&self, threads: u32) -> Staging {
        let Self { kernel, fold, strategy, tier, carry_words, .. } = *self;
        let is_cramped = tier == Tier::Portable && strategy == Strategy::Wave && carry_words > WIDEST_PORTABLE_CARRY;
        Staging::new(kernel, fold, strategy, if is_cramped { CRAMPED_THREADS } else { threads }, carry_words)
    }

    fn is_costly(&self) -> bool {
        self.fold.operator.function().is_some_and(|it| it.operations() > MAX_CHEAP_OPERATIONS)
    }

    /// Returns the words that an item takes. What a thread loads and what it then computes aren't in registers at the same time.
    fn held(&self) -> u32 {
        let keys = self.kernel.run_keys().map_or(0, |keys| keys.element.words());
        self.kernel.source.element.words().max(self.fold.accumulator().words()).max(keys)
    }

    fn most_items(&self, words: u32) -> u32 {
        (words / self.held()).min(if self.kernel.parts.restart() { MAX_RESTARTING_ITEMS } else { u32::MAX })
    }

    /// Returns the words that a thread holds, where so many would be fastest on an H100.
    fn words(&self, tuned: u32) -> u32 {
        let Self { kernel, fold, tier, carry_words, policy, .. } = *self;
        let held = self.held();
        let is_heavy =
            if fold.kind == FoldKind::Reduce { kernel.parts.keys.is_some() } else { held > MAX_NARROW_WORDS };
        match (kernel.hints.items, tier) {
            (Some(items), Tier::Short) => (items * held).min(SHORT_WORDS),
            (Some(items), _) => (items * held).min(MAX_HINTED_WORDS),
            (None, Tier::Short) => SHORT_WORDS,
            // A deterministic kernel's bits depend on its tile.
            _ if policy.is_for_unity && !fold.deterministic => UNITY_WORDS,
            (None, Tier::Portable) if is_heavy || self.is_costly() && !fold.deterministic => PORTABLE_WORDS / 2,
            (None, Tier::Portable) if carry_words > 1 => tuned.min(PORTABLE_WORDS),
            _ => tuned,
        }
    }
}
