//! How much work a thread and a workgroup take on. Measurements are from an H100 80GB HBM3.

use crate::check::Kernel;

/// The most that WebGPU's default limits allow.
const DEFAULT_THREADS: u32 = 256;

/// Words of input that a thread holds in registers.
const THREAD_WORDS: u32 = 32;

/// Each tile's state has a cache line to itself.
const LINE_WORDS: u32 = 32;

/// Fruitless polls of an earlier tile before a workgroup computes that tile's total itself.
const MAX_POLLS: u32 = 64;

/// Workgroups in a pass of a multi-pass kernel.
const MAX_PARTS: u32 = 2048;

/// Bytes of workgroup memory: WebGPU's default, or what Direct3D and Metal guarantee for workgroups
/// that are past WebGPU's defaults anyway.
fn workgroup_bytes(threads: u32) -> u32 {
    if threads <= DEFAULT_THREADS { 16 << 10 } else { 32 << 10 }
}

/// Workgroup memory that the look-back needs beside the exchange array.
const LOOKBACK_BYTES: u32 = 512;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub threads: u32,
    /// Consecutive elements that a thread combines on its own.
    pub run: u32,
    /// Runs that a thread holds at once.
    pub rounds: u32,
    pub element_words: u32,
    pub carry_words: u32,
    pub max_polls: u32,
    pub max_parts: u32,
}

impl Shape {
    pub fn new(kernel: &Kernel) -> Self {
        let threads = kernel.workgroup.unwrap_or(DEFAULT_THREADS);
        let element_words = kernel.element.words();
        let room = ((workgroup_bytes(threads) - LOOKBACK_BYTES) / 4 / threads).min(THREAD_WORDS);
        // A run takes an odd number of words in workgroup memory.
        let run = ((room - 1) | 1) / element_words;
        let carry_words = kernel.element.components;
        Self {
            threads,
            run,
            rounds: (THREAD_WORDS / (run * element_words)).max(1),
            element_words,
            carry_words,
            max_polls: MAX_POLLS,
            max_parts: MAX_PARTS,
        }
    }

    pub fn tile_len(self) -> u32 {
        self.threads * self.run * self.rounds
    }

    /// The length of the workgroup array, through which runs and threads' totals pass.
    pub fn exchange_words(self) -> u32 {
        self.threads * ((self.run * self.element_words) | 1).max(self.carry_words)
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
        self.threads.isqrt() | 1
    }
}
