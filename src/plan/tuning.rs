//! How much work a thread and a workgroup take on. Measurements are from an H100 80GB HBM3.

use crate::check::{Kernel, Operation, Strategy};

/// The most that WebGPU's default limits allow.
const DEFAULT_THREADS: u32 = 256;

/// Words of input that a thread holds in registers. A single-pass scan waits for earlier tiles with
/// its own in hand, so it goes faster the more it holds, until fewer workgroups fit on a processor.
fn thread_words(kernel: &Kernel) -> u32 {
    match (kernel.operation, kernel.element.components) {
        // 2^28 `u32`: 371 µs with 15 words, 360 with 30, 366 with 60.
        (Operation::Reduce, _) => 32,
        // 2^28 `u32`: 892 µs with 30 words, 808 with 45, 782 with 60, 822 with 75.
        (Operation::Scan { .. }, 1) => 60,
        // 2^26 packed `vec3<f32>`: 764 µs with 30 words, 696 with 45, 738 with 60.
        (Operation::Scan { .. }, _) => 48,
    }
}

/// Each round costs barriers and code.
const MAX_ROUNDS: u32 = 6;

/// Smaller workgroups can't fill a cache line with one access, so they don't load in stripes.
const MIN_STRIPED_THREADS: u32 = 32;

/// Stripes start on a 32-byte sector of memory. Without that, a scan took 1% longer.
const SECTOR_WORDS: u32 = 8;

/// Each tile's state has a cache line to itself.
const LINE_WORDS: u32 = 32;

/// Fruitless polls of an earlier tile before a workgroup computes that tile's total itself.
const MAX_POLLS: u32 = 64;

/// Workgroups in a pass of a multi-pass kernel. Twice as many changed a reduction by under 1%.
const MAX_PARTS: u32 = 2048;

/// The narrowest wave that WebGPU and Direct3D allow.
const MIN_WAVE: u32 = 4;

/// Words of workgroup memory: WebGPU's default, or what Direct3D and Metal guarantee for workgroups
/// that are past WebGPU's defaults anyway.
fn workgroup_words(threads: u32) -> u32 {
    if threads <= DEFAULT_THREADS { 4 << 10 } else { 8 << 10 }
}

/// Workgroup memory that the look-back needs.
const LOOKBACK_WORDS: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub threads: u32,
    /// Whether rounds are loaded in stripes, which pass through workgroup memory.
    pub striped: bool,
    /// The threads that hold elements. The rest only help to scan.
    pub holders: u32,
    /// Consecutive elements that a thread combines on its own.
    pub run: u32,
    /// Runs that a thread holds at once.
    pub rounds: u32,
    pub element_words: u32,
    pub carry_words: u32,
    /// How many threads share a slot for a value in workgroup memory.
    pub slot_spacing: u32,
    pub max_polls: u32,
    pub max_parts: u32,
}

impl Shape {
    pub fn new(kernel: &Kernel, strategy: Strategy) -> Self {
        let threads = kernel.workgroup.unwrap_or(DEFAULT_THREADS);
        let element_words = kernel.element.words();
        let direct = Self {
            threads,
            striped: false,
            holders: threads,
            run: thread_words(kernel) / element_words,
            rounds: 1,
            element_words,
            carry_words: kernel.element.components,
            slot_spacing: if strategy == Strategy::Wave { MIN_WAVE } else { 1 },
            max_polls: MAX_POLLS,
            max_parts: MAX_PARTS,
        };
        let striped = (1..=direct.run).filter_map(|run| direct.striped_with(run));
        striped.max_by_key(|shape| shape.round_len() * shape.holders).unwrap_or(direct)
    }

    /// As many holders as there is room for, so that a stripe is whole runs and whole sectors.
    fn striped_with(self, run: u32) -> Option<Self> {
        let run_words = run * self.element_words;
        let room = workgroup_words(self.threads).checked_sub(LOOKBACK_WORDS + self.slots() * self.carry_words)?;
        let most = self.threads.min(room / (run_words | 1));
        let holders =
            (1..=most / run_words).map(|runs| runs * run_words).rfind(|holders| holders % SECTOR_WORDS == 0)?;
        let rounds = (self.run / run).min(MAX_ROUNDS);
        (self.threads >= MIN_STRIPED_THREADS).then_some(Self { striped: true, holders, run, rounds, ..self })
    }

    pub fn round_len(self) -> u32 {
        self.holders * self.run
    }

    pub fn tile_len(self) -> u32 {
        self.round_len() * self.rounds
    }

    pub fn slots(self) -> u32 {
        self.threads.div_ceil(self.slot_spacing)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plan::Plan;

    #[test]
    fn every_workgroup_size_fits_its_memory_and_needs_less_scratch_than_input() {
        for element in ["u32", "vec2u", "vec3u packed", "vec3u", "vec4u"] {
            let kernel = Plan::of(&format!("scan inclusive sum over {element}")).kernel;
            for (threads, strategy) in (1..=1024).flat_map(|n| [(n, Strategy::Wave), (n, Strategy::Shared)]) {
                let shape = Shape::new(&Kernel { workgroup: Some(threads), ..kernel.clone() }, strategy);
                let staging = if shape.striped { shape.holders * ((shape.run * shape.element_words) | 1) } else { 0 };
                let words = staging + shape.slots() * shape.carry_words + LOOKBACK_WORDS;
                assert!(words <= workgroup_words(threads), "{shape:?}");
                assert!(shape.record_words() < shape.tile_len() * shape.element_words, "{shape:?}");
            }
        }
    }
}
