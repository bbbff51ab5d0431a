//! The layers that several families are built from. Each adds its templates and constants to a variant.

use super::{Count, MAX_GRID, Param, Pass, Policy, Size, Tile, Variant, params};
use crate::check::{Kernel, Range, Scalar, Strategy};

/// WebGPU's default limits allow this many threads in a workgroup.
pub const PORTABLE_THREADS: u32 = 256;

/// Every API's waves lie between the first two, and most have the third.
const MIN_WAVE: u32 = 4;
const MAX_WAVE: u32 = 128;
pub const COMMON_WAVE: u32 = 32;

/// Each tile's state has a cache line to itself.
const LINE_WORDS: u32 = 32;

/// FXC would take too long over a team's unrolled scan of carries with more words.
const WIDEST_UNROLLED_TEAM_CARRY: u32 = 8;
/// With more words, a wave's scan is as fast in a loop, and drivers create the kernel far sooner.
const WIDEST_UNROLLED_WAVE_CARRY: u32 = 13;

/// No GPU has registers for more words in a thread, whatever `items` says.
pub const MAX_HINTED_WORDS: u32 = 160;

/// Returns how many elements of these words a thread holds, by the statement's hint or else by a budget of words.
pub fn items_per_thread(kernel: &Kernel, element_words: u32, budget: u32) -> u32 {
    let words = kernel.hints.items.map_or(budget, |items| (items * element_words).min(MAX_HINTED_WORDS));
    (words / element_words).max(1)
}

/// Returns WebGPU's default workgroup memory, or what Direct3D and Metal guarantee if the threads are past its defaults.
pub fn workgroup_words(threads: u32) -> u32 {
    if threads <= PORTABLE_THREADS { 4 << 10 } else { 8 << 10 }
}

/// Returns how many carries a workgroup's scan keeps in workgroup memory.
pub fn slots(active_threads: u32, strategy: Strategy) -> u32 {
    active_threads.div_ceil(slot_spacing(strategy))
}

fn slot_spacing(strategy: Strategy) -> u32 {
    if strategy == Strategy::Wave { MIN_WAVE } else { 1 }
}

/// Returns how many totals a thread scans at once. They must fit its registers, and a default workgroup should take all.
pub fn totals_per_thread(carry_words: u32) -> u32 {
    (36 / carry_words).clamp(2, 9)
}

/// Returns how many buckets a run has.
pub fn buckets(kernel: &Kernel, range: Range, policy: Policy) -> Count {
    params::limit(kernel, policy).map_or(Count::exactly(range.buckets), |limit| Count::value_of(limit.name))
}

/// Returns the workgroups of a pass that has a thread for each bucket.
pub fn bucket_groups(kernel: &Kernel, range: Range, tile: Tile, policy: Policy) -> Count {
    let most = range.buckets.div_ceil(tile.threads).min(MAX_GRID);
    let limited = |limit: Param| Count { of: limit.name, max: most, ..Count::one_per(tile.threads) };
    params::limit(kernel, policy).map_or(Count::exactly(most), limited)
}

impl Variant {
    pub(super) fn use_waves(&mut self) {
        let steps = self.tile.threads.min(MAX_WAVE).next_power_of_two().ilog2();
        self.set(&[("MIN_WAVE", MIN_WAVE), ("MAX_WAVE", MAX_WAVE), ("WAVE_STEPS", steps)]);
    }

    pub(super) fn use_carry(&mut self, words: u32) {
        self.set(&[("CARRY_WORDS", words)]);
        self.switch(&[
            ("UNROLLS_TEAMS", words <= WIDEST_UNROLLED_TEAM_CARRY),
            ("UNROLLS_WAVES", words <= WIDEST_UNROLLED_WAVE_CARRY),
        ]);
    }

    pub(super) fn use_workgroup_scan(&mut self, carry_words: u32) {
        let (threads, has_waves) = (self.tile.active_threads, self.strategy == Strategy::Wave);
        self.choose(&["group/slots", if has_waves { "group/workgroup_wave" } else { "group/workgroup_shared" }]);
        self.use_carry(carry_words);
        self.set(&[
            ("SLOTS", slots(threads, self.strategy)),
            ("SLOT_SPACING", slot_spacing(self.strategy)),
            // The square root balances a team's scan against the walk over the teams. An odd size avoids bank conflicts.
            ("TEAM_SIZE", threads.isqrt() | 1),
            // The reads of a batch overlap, and must not fill the registers. With waves, only narrow ones come this way.
            (
                "TEAM_BATCH",
                if has_waves {
                    1
                } else if carry_words <= 4 {
                    8
                } else {
                    2
                },
            ),
            ("TOTALS_PER_THREAD", totals_per_thread(carry_words)),
        ]);
    }

    /// `window` is how many earlier tiles are polled at once.
    pub(super) fn use_polling(&mut self, window: u32, policy: Policy) {
        self.set(&[("WINDOW", window.min(policy.max_window)), ("MAX_POLLS", policy.max_polls)]);
    }

    /// Makes it a single pass, in which tiles publish their totals.
    pub(super) fn use_tile_states(&mut self, kernel: &Kernel, carry_words: u32, min_tiles: u32) {
        // Each word of a state gives two bits to the flag, and a record has two states.
        let state_words = carry_words + carry_words.div_ceil(15);
        let record_words = (2 * state_words).next_multiple_of(LINE_WORDS);
        self.set(&[("STATE_WORDS", state_words), ("RECORD_WORDS", record_words), ("MIN_TILES", min_tiles)]);
        let tiles = Count { min: min_tiles, ..self.tile.count() };
        self.scratch.push(Size { base: record_words * 4, each: record_words * 4, count: tiles });
        self.passes.push(Pass::new(kernel, "lookback", tiles));
    }

    /// The fallback has `recount_batch` loads under way at once. With too few registers to spare, that slows every run.
    pub(super) fn use_look_back(&mut self, is_short: bool, commutes: bool, recount_batch: u32, policy: Policy) {
        self.choose(match self.strategy {
            _ if is_short => &["lookback/flat", "lookback/window_flat"],
            Strategy::Wave => &["lookback/chained", "lookback/window_wave"],
            Strategy::Shared => &["lookback/chained", "lookback/window_shared"],
        });
        self.choose(&["lookback/prefix"]);
        self.switch(&[("COMMUTES", commutes), ("FORCES_FALLBACK", policy.forces_fallback)]);
        self.set(&[("RECOUNT_BATCH", recount_batch)]);
    }

    /// Deals the tiles out in even shares, and returns how many there are.
    pub(super) fn use_shares(&mut self, policy: Policy) -> Count {
        self.set(&[("MAX_SHARES", policy.max_shares)]);
        Count { max: policy.max_shares, ..self.tile.count() }
    }

    pub(super) fn use_counts(&mut self, Kernel { sink, .. }: &Kernel) {
        self.switch(&[("HAS_REST", sink.rest), ("HAS_NEEDED", sink.needed)]);
        self.set(&[("DISPATCH_THREADS", sink.dispatch.unwrap_or(0))]);
    }

    pub(super) fn use_keys(&mut self, key: Scalar, range: Option<Range>, descending: bool) {
        self.choose(&[if range.is_some() { "keys/range" } else { "keys/radix" }]);
        self.switch(&[("SIGNED_KEYS", key.is_signed()), ("FLOAT_KEYS", key.is_float()), ("DESCENDING", descending)]);
        self.set(&[("KEY_WORDS", key.bytes().div_ceil(4))]);
        if let Some(range) = range {
            self.set(&[
                ("RANGE_START", range.start as u32),
                ("RANGE_START_HIGH", (range.start >> 32) as u32),
                ("BUCKETS", range.buckets),
            ]);
        }
    }
}
