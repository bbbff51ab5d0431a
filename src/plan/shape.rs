//! How a workgroup's threads share its elements.

use super::MAX_GRID;
use crate::check::{Range, Sort};

/// Each tile's state has a cache line to itself.
const LINE_WORDS: u32 = 32;

/// How a scan's elements get from the buffer to the threads that combine them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moves {
    Direct,
    /// These two pass through workgroup memory.
    InStripes,
    InSquares,
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub threads: u32,
    pub moves: Moves,
    /// The threads that hold elements. There may be no room for all.
    pub holders: u32,
    /// Whether every thread has one element, and they take turns as holders. So it is in a workgroup function.
    pub sliced: bool,
    /// Consecutive elements that a thread combines on its own.
    pub run: u32,
    /// Runs that a thread holds at once.
    pub rounds: u32,
    /// A value, and whether a segment or a row restarted.
    pub carry_words: u32,
    /// How many threads share a slot for a carry in workgroup memory.
    pub slot_spacing: u32,
    /// Earlier tiles that a wave or a workgroup polls at once.
    pub window: u32,
    pub max_polls: u32,
    pub max_parts: u32,
    /// Of a sort.
    pub digit_bits: u32,
    /// The parts in which a sort's tile passes through workgroup memory. This divides the run.
    pub passages: u32,
}

impl Shape {
    pub fn round_len(self) -> u32 {
        self.run * if self.sliced { self.threads } else { self.holders }
    }

    pub fn tile_len(self) -> u32 {
        self.round_len() * self.rounds
    }

    pub fn slots(self) -> u32 {
        match self.sliced {
            true => self.rakers() * ((self.holders.div_ceil(self.rakers()) | 1) + 2) + 1,
            false => self.holders.div_ceil(self.slot_spacing),
        }
    }

    /// The threads that scan the others' values, in a workgroup function.
    pub fn rakers(self) -> u32 {
        self.holders.div_ceil(4).min(u32::BITS)
    }

    /// Words in a tile's state, each of which gives two bits to the flag.
    pub fn state_words(self) -> u32 {
        self.carry_words + self.carry_words.div_ceil(15)
    }

    /// Words of scratch for a tile: two states, in whole cache lines.
    pub fn record_words(self) -> u32 {
        (2 * self.state_words()).next_multiple_of(LINE_WORDS)
    }

    /// Threads whose totals one thread scans without wave operations. The square root balances
    /// that against the walk over the teams, and an odd size avoids bank conflicts.
    pub fn team_size(self) -> u32 {
        self.holders.isqrt() | 1
    }

    /// Teams' totals that are read at once, so that the reads overlap without filling the registers.
    pub fn team_batch(self) -> u32 {
        match self.carry_words {
            // With waves, only narrow ones come this way.
            _ if self.slot_spacing > 1 => 1,
            ..=4 => 8,
            _ => 2,
        }
    }

    /// Parts that a thread takes at a time: few enough for its registers, and for narrow values
    /// enough that the default workgroup takes all at once.
    pub fn part_run(self) -> u32 {
        (36 / self.carry_words).clamp(2, 9)
    }

    /// Threads whose elements lie side by side, in a sort or a selection. Each has a bit in a word.
    pub fn lanes(self) -> u32 {
        self.holders.min(u32::BITS)
    }

    /// The buckets that a workgroup of a histogram counts in its own memory: all if they fit in 16 KiB, or else a token one.
    pub fn local_buckets(range: Range) -> u32 {
        if range.buckets <= 4 << 10 { range.buckets } else { 1 }
    }

    pub fn steps(self, sort: &Sort) -> u32 {
        let [first, end] = sort.bits();
        (end - first).div_ceil(self.digit_bits)
    }

    /// Workgroups in a pass that has a thread for each bucket, and one more.
    pub fn bucket_groups(self, range: Range) -> u32 {
        (range.buckets + 1).div_ceil(self.threads).min(MAX_GRID)
    }
}
