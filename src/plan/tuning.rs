//! How much work a thread and a workgroup take on. Measurements are from an H100 80GB HBM3.

use crate::check::{Element, Kernel, Operation, Strategy};

/// The most that WebGPU's default limits allow.
const PORTABLE_THREADS: u32 = 256;

fn default_threads(kernel: &Kernel, carry_words: u32) -> u32 {
    // Fewer threads leave each room for a longer run, so less of the work is in combining threads.
    // 2^26 2×2 matrices: 1,039 µs with 256 threads and runs of 3, and 989 with 192 and runs of 4.
    if carry_words == 4 && kernel.input().words() == 4 { 192 } else { PORTABLE_THREADS }
}

/// Words that a thread holds in registers. A single-pass scan waits for earlier tiles with its own
/// in hand, so it goes faster the more it holds, until fewer workgroups fit on a processor.
fn thread_words(kernel: &Kernel, strategy: Strategy, carry_words: u32) -> u32 {
    match (kernel.operation, strategy, carry_words) {
        // 2^28 `u32`: 371 µs with 15 words, 360 with 30, 366 with 60.
        (Operation::Reduce, ..) if !kernel.rows => 32,
        // 2^28 `u32`: 892 µs with 30 words, 808 with 45, 782 with 60, 822 with 75.
        (_, Strategy::Wave, 1) => 60,
        // 2^28 `f32`: 1,189 µs with 45 words, 942 with 60. Its chain takes tiles at a fixed rate.
        (.., 1) if kernel.deterministic => 60,
        // 2^26 packed `vec3<f32>`: 764 µs with 30 words, 696 with 45, 738 with 60.
        // 2^27 affine maps: 883 µs with 40 words, 839 with 50, 916 with 60.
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

/// Each tile's state has a cache line to itself.
const LINE_WORDS: u32 = 32;

/// Fruitless polls of an earlier tile before a workgroup computes that tile's total itself.
const MAX_POLLS: u32 = 64;

/// Workgroups in a pass of a multi-pass kernel. Twice as many changed a reduction by under 1%.
const MAX_PARTS: u32 = 2048;

/// The narrowest wave that WebGPU and Direct3D allow, and the commonest.
const MIN_WAVE: u32 = 4;
const COMMON_WAVE: u32 = 32;

/// Words of workgroup memory: WebGPU's default, or what Direct3D and Metal guarantee for workgroups
/// that are past WebGPU's defaults anyway.
fn workgroup_words(threads: u32) -> u32 {
    if threads <= PORTABLE_THREADS { 4 << 10 } else { 8 << 10 }
}

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub threads: u32,
    /// Whether rounds are moved in stripes, which pass through workgroup memory.
    pub striped: bool,
    /// The threads that hold elements. There may be no room for all.
    pub holders: u32,
    /// Consecutive elements that a thread combines on its own.
    pub run: u32,
    /// Runs that a thread holds at once.
    pub rounds: u32,
    pub value_words: u32,
    /// A value, and whether a segment or a row restarted.
    pub carry_words: u32,
    /// How many threads share a slot for a carry in workgroup memory.
    pub slot_spacing: u32,
    /// Earlier tiles that a wave or a workgroup polls at once.
    pub window: u32,
    pub max_polls: u32,
    pub max_parts: u32,
}

impl Shape {
    pub fn new(kernel: &Kernel, strategy: Strategy) -> Self {
        let value = super::value_form(kernel);
        let carry_words = value.words() + u32::from(kernel.restarts());
        let threads = kernel.workgroup.unwrap_or(default_threads(kernel, carry_words));
        let slot_spacing = if strategy == Strategy::Wave { MIN_WAVE } else { 1 };
        // The look-back keeps three carries in WGSL's layout, and a few dozen words.
        let reserved = 64 + 3 * (Element::new(value.ty.clone(), false).words() + 16);
        let fits = |holders: u32, staging: u32| {
            let per_holder = staging + u32::from(kernel.is_segmented());
            reserved + holders * per_holder + holders.div_ceil(slot_spacing) * carry_words <= workgroup_words(threads)
        };

        // What a holder loads and what it then computes aren't in registers at the same time.
        let held = kernel.input().words().max(value.words()).max(value.leaves.len() as u32);
        let mut strides = vec![kernel.input().stride];
        strides.extend(
            Some(kernel.element.stride).filter(|stride| kernel.operation != Operation::Reduce && *stride != strides[0]),
        );
        let step = if strides.iter().all(|stride| stride % 4 == 0) { 1 } else { 2 };
        let items = (thread_words(kernel, strategy, carry_words) / held).max(step);
        let longest = if kernel.restarts() { items.min(MAX_RESTARTING_RUN) } else { items };

        let striped = (step..=longest).step_by(step as usize).flat_map(|run| {
            let run_words: Vec<_> = strides.iter().map(|stride| run * stride / 4).collect();
            let staging = run_words.iter().map(|words| words | 1).sum();
            let holders = (MIN_STRIPED_HOLDERS..=threads)
                .filter(move |holders| run_words.iter().all(|words| holders % words == 0));
            holders.filter(move |&holders| fits(holders, staging)).map(move |holders| (run, holders))
        });
        let best = striped
            .max_by_key(|&(run, holders)| run * holders * holders * if holders % SECTOR_WORDS == 0 { 5 } else { 4 });
        let most_direct = || (1..=threads).rfind(|&holders| fits(holders, 0)).unwrap_or(1);
        let (run, holders) = best.unwrap_or_else(|| (longest / step * step, most_direct()));
        Self {
            threads: kernel.workgroup.unwrap_or(holders.next_multiple_of(COMMON_WAVE)),
            striped: best.is_some(),
            holders,
            run,
            rounds: (items / run).min(MAX_ROUNDS),
            value_words: value.words(),
            carry_words,
            slot_spacing,
            window: holders.min(if kernel.deterministic { 128 } else { COMMON_WAVE }),
            max_polls: MAX_POLLS,
            max_parts: MAX_PARTS,
        }
    }

    pub fn round_len(self) -> u32 {
        self.holders * self.run
    }

    pub fn tile_len(self) -> u32 {
        self.round_len() * self.rounds
    }

    pub fn slots(self) -> u32 {
        self.holders.div_ceil(self.slot_spacing)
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
        if self.carry_words <= 4 { 8 } else { 2 }
    }

    /// Parts that a thread takes at a time: few enough for its registers, and for narrow values
    /// enough that the default workgroup takes all at once.
    pub fn part_run(self) -> u32 {
        (36 / self.carry_words).clamp(1, 9)
    }
}

#[cfg(test)]
mod tests {
    use crate::emit::units;
    use crate::plan::Plan;

    const WIDE: &str = "struct Wide { a: f16, b: array<mat3x3f, 5> } fn first(a: Wide, b: Wide) -> Wide { return a; }
        fn lift(x: vec3f) -> Wide { return Wide(); } operator first identity Wide() unchecked";

    #[test]
    fn kernels_fit_their_workgroup_memory_and_need_less_scratch_than_input() {
        let builtin = ["u32", "vec3u packed", "vec4u segmented", "f16", "vec4<f64> deterministic"]
            .map(|ty| format!("sum over {ty}"));
        for rest in builtin.into_iter().chain(["first over Wide".into(), "first over Wide map lift rows".into()]) {
            for threads in [1, 31, 100, 256, 257, 1024] {
                let plan = Plan::of(&format!("{WIDE} scan inclusive {rest} workgroup {threads}"));
                for unit in units(&plan).unwrap() {
                    let shape = unit.variant.shape;
                    assert!(unit.shader.workgroup_bytes() <= super::workgroup_words(threads) * 4, "{rest}: {shape:?}");
                    assert!(
                        threads == 1 || shape.record_words() * 4 < shape.tile_len() * plan.kernel.element.stride,
                        "{rest}: {shape:?}"
                    );
                }
            }
        }
    }
}
