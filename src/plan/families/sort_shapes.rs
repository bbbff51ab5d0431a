//! The shapes of a sort's variants, and how each ranks the keys of a tile.
//!
//! Through Vulkan, the workgroups on one of the H100's processors have 48 KiB of workgroup memory between them.

use super::strategies;
use super::window::{LOOSE_WORDS, Room, has_parts};
use crate::check::{Algorithm, Kernel, Order, Sort, Strategy};
use crate::plan::layers::{PORTABLE_THREADS, slots};
use crate::plan::{Policy, Tile};

/// Atomic adds have been seen to be in order, and so to win, only on this vendor's GPUs.
const ATOMIC_ROOM: Room = Room { vendor: Some("nvidia"), ..Room::LARGE };
/// Parts of 2^17 pairs take 1.0 ms for 2^24 in this room, and 1.3 ms in the large one.
const PARTS_ROOM: Room = Room { threads: PORTABLE_THREADS, window_items: 17, ..ATOMIC_ROOM };

/// These are the threads and items of a tile that is staged in rounds. With more items, a thread needs over 128 registers.
/// 2^26 `u32` keys take 1.4 ms, and 1.8 ms in tiles that are staged whole.
const KEYS_IN_ROUNDS: (u32, u32) = (512, 32);
/// These fit Direct3D's workgroup memory. In one pass they take 3% longer, and in three 11% less.
const LEAN_KEYS_IN_ROUNDS: (u32, u32) = (PORTABLE_THREADS, 32);
/// 2^26 pairs take 2.3 ms, and 2.7 ms in tiles that are staged whole.
const PAIRS_IN_ROUNDS: (u32, u32) = (512, 24);
/// These are for keys that have no values, but can be told apart when they compare equal.
const TIED_KEYS_IN_ROUNDS: (u32, u32) = (512, 28);

/// With more than the first, a thread spills on some GPUs. With more than the second, it does on the H100.
const PORTABLE_ITEMS: u32 = 13;
const ATOMIC_ITEMS: u32 = 19;

/// While each of the H100's processors has only one tile, shorter tiles are done sooner.
const SHORT_ITEMS: u32 = 17;
const SHORT_KEYS_IN_ROUNDS: (u32, u32) = (512, 16);
const SHORT_TILES: u32 = 128;

/// A digit has at most this many bits, or one more where each of its values can still have a thread.
const DIGIT_BITS: u32 = 8;

/// A split takes this many bits, or one less where memory is short. Each thread has half a word for each value of those.
const SPLIT_BITS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ranking {
    /// It is stable by construction.
    Sure,
    /// Each key takes one atomic add, and the order is checked.
    Atomic,
    /// It does the same for a tile that is twice as long as what can be staged.
    Rounds,
}

#[derive(Clone, Copy)]
pub struct Shape {
    pub strategy: Strategy,
    pub room: Room,
    pub tile: Tile,
    pub digit_bits: u32,
    pub ranking: Ranking,
    pub looks_back: bool,
    pub is_lean: bool,
    pub max_capacity: Option<u32>,
}

impl Shape {
    fn teams(self) -> u32 {
        self.tile.threads / self.tile.lanes()
    }

    /// A look-back may count another tile in the first row, while a tile in rounds still needs its teams' rows.
    pub fn first_team_row(self) -> u32 {
        (self.ranking == Ranking::Rounds && self.looks_back).into()
    }

    /// Two teams of threads share a row.
    pub fn histogram_rows(self) -> u32 {
        if self.ranking == Ranking::Sure { 1 } else { self.first_team_row() + self.teams().div_ceil(2) }
    }

    /// The keys of this many teams are split at once.
    pub fn split_teams(self) -> u32 {
        self.teams().div_ceil(2)
    }

    pub fn split_items(self) -> u32 {
        let items = self.tile.items_per_thread;
        match self.ranking {
            // A round stages half of the tile, and one word more.
            Ranking::Rounds => (self.split_teams() * items).div_ceil(self.teams()).max(items / 2 + 1) | 1,
            _ => items,
        }
    }

    pub fn split_bits(self) -> u32 {
        if self.fits_with(SPLIT_BITS) { SPLIT_BITS } else { SPLIT_BITS - 1 }
    }

    pub fn staged_words(self, split_bits: u32) -> u32 {
        self.split_items().max(1 << (split_bits - 1)) * self.tile.threads
    }

    /// Returns the words that a step has for its offsets, its histogram and its scan.
    fn table_words(self) -> u32 {
        let has_histogram = self.looks_back || self.ranking != Ranking::Sure;
        ((1 + u32::from(has_histogram) * self.histogram_rows()) << self.digit_bits)
            + slots(self.tile.threads, self.strategy)
    }

    fn fits_with(self, split_bits: u32) -> bool {
        self.staged_words(split_bits) + self.table_words() + LOOSE_WORDS <= self.room.words
    }

    /// Gives it the longest tile that can be staged whole.
    fn with_items(self, most: u32) -> Self {
        Self { tile: self.room.tile(1, self.table_words(), most), ..self }
    }
}

/// Such keys are single words that can't be told apart when they compare equal.
pub fn has_keys_alone(kernel: &Kernel, sort: &Sort) -> bool {
    let is_whole = matches!(sort.order, Order::Radix(_)) && sort.bits() == [0, 32];
    is_whole && sort.key.bytes() == 4 && !(sort.numeric && sort.key.is_float()) && kernel.source.values.is_none()
}

/// Returns them in order of preference.
pub fn all(kernel: &Kernel, sort: &Sort, policy: Policy) -> Vec<Shape> {
    if has_parts(kernel) {
        let large = if sort.key.bytes() < 8 { PARTS_ROOM } else { Room::LARGE };
        // A tile is as long as a window, so that a part that fits none has pieces in several.
        let shape = |(strategy, room): (_, Room)| {
            let items = room.window(sort, 0).items_per_thread;
            let shape = least(kernel, sort, strategy, room, Ranking::Sure, DIGIT_BITS).with_items(items);
            Shape { room: Room { window_items: shape.tile.items_per_thread, ..room }, ..shape }
        };
        return Room::choices(kernel, large).map(shape).collect();
    }
    let shapes = |strategy| {
        // Each form makes host code larger, so the fallback for devices without waves has only one.
        let has_atomic = strategy == Strategy::Wave || kernel.hints.strategy.is_some() && !policy.is_for_unity;
        let atomic = if has_atomic { atomic(kernel, sort, strategy) } else { Vec::new() };
        atomic.into_iter().chain([portable(kernel, sort, strategy)])
    };
    strategies(kernel).into_iter().flat_map(shapes).collect()
}

/// Spreads the bits evenly over the fewest steps. A thread looks after at most two digits.
fn least(kernel: &Kernel, sort: &Sort, strategy: Strategy, room: Room, ranking: Ranking, most_bits: u32) -> Shape {
    let [first, end] = sort.bits();
    let steps = (end - first).div_ceil((2 * room.threads).ilog2().min(most_bits));
    let (tile, digit_bits) = (Tile::of_one_item_each(room.threads), (end - first).div_ceil(steps));
    // Without waves, a sort must also suit APIs that allow no waiting.
    let by_default = strategy == Strategy::Wave && !has_parts(kernel);
    let looks_back = kernel.hints.algorithm.map_or(by_default, |algorithm| algorithm == Algorithm::Lookback);
    Shape { strategy, room, tile, digit_bits, ranking, looks_back, is_lean: false, max_capacity: None }
}

fn portable(kernel: &Kernel, sort: &Sort, strategy: Strategy) -> Shape {
    let shape = least(kernel, sort, strategy, Room::portable(kernel), Ranking::Sure, DIGIT_BITS);
    // A thread with two digits takes two more keys, which keeps the counts under 0.3 of the keys' size.
    let has_two_digits = 1 << shape.digit_bits > shape.tile.threads;
    shape.with_items(kernel.hints.items.unwrap_or(PORTABLE_ITEMS + 2 * u32::from(has_two_digits)))
}

fn atomic(kernel: &Kernel, sort: &Sort, strategy: Strategy) -> Vec<Shape> {
    let (hints, values) = (kernel.hints, kernel.source.values.as_ref());
    let is_alone = has_keys_alone(kernel, sort);
    let room = |threads| Room { threads: hints.workgroup.unwrap_or(threads), ..ATOMIC_ROOM };
    let in_rounds = |(threads, items_per_thread)| {
        let shape = least(kernel, sort, strategy, room(threads), Ranking::Rounds, DIGIT_BITS);
        Shape { tile: Tile { items_per_thread, ..shape.tile }, ..shape }
    };
    let lean = in_rounds(LEAN_KEYS_IN_ROUNDS);
    let rounds = match (is_alone, lean.looks_back) {
        (true, true) => in_rounds(KEYS_IN_ROUNDS),
        (true, false) => lean,
        (false, true) if values.is_none() => in_rounds(TIED_KEYS_IN_ROUNDS),
        (false, _) => in_rounds(PAIRS_IN_ROUNDS),
    };
    let room = room(ATOMIC_ROOM.threads);
    let whole =
        least(kernel, sort, strategy, room, Ranking::Atomic, DIGIT_BITS + u32::from(room.threads == 2 << DIGIT_BITS));
    if !room.threads.is_multiple_of(whole.tile.lanes()) || !whole.fits_with(SPLIT_BITS - 1) {
        return Vec::new();
    }
    // With values, a counting sort is faster in whole tiles.
    let has_words = sort.key.bytes() == 4 && values.is_none_or(|it| it.element.stride == 4 && kernel.range().is_none());
    let takes_no_more_steps = whole.digit_bits <= DIGIT_BITS;
    if !(has_words && takes_no_more_steps && hints.items.is_none() && rounds.fits_with(SPLIT_BITS)) {
        return vec![whole.with_items(hints.items.unwrap_or(ATOMIC_ITEMS))];
    }
    let short = if is_alone { in_rounds(SHORT_KEYS_IN_ROUNDS) } else { whole.with_items(SHORT_ITEMS) };
    let short = Shape { max_capacity: Some(SHORT_TILES * short.tile.len()), ..short };
    let has_short = (is_alone || values.is_some()) && hints.workgroup.is_none() && strategy == Strategy::Wave;
    let is_covered = has_short && hints.capacity.is_some_and(|it| Some(it) <= short.max_capacity);
    let has_lean = is_alone && lean.tile != rounds.tile && !is_covered;
    [has_short.then_some(short), Some(rounds), has_lean.then_some(Shape { is_lean: true, ..lean })]
        .into_iter()
        .flatten()
        .collect()
}
