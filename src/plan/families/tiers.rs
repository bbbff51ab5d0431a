//! The forms that a kernel has for one strategy, which differ in how much a thread holds.

use crate::check::{Kernel, Strategy};
use crate::plan::Variant;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    /// The time of one tile, and the number of dispatches, decide how long a short run takes.
    Short,
    /// A thread holds as much as is fastest on an H100.
    Tuned,
    /// A thread holds no more than Adreno's and Apple's registers can.
    Portable,
}

/// Past this many short tiles, long ones are faster. Of a reduction's, only one looks back.
const MAX_SHORT_TILES: u32 = 512;
const MAX_SHORT_REDUCED_TILES: u32 = 1024;

/// With fewer threads, a tile is short anyway.
const MIN_SHORT_THREADS: u32 = 128;

/// Returns a strategy's variants in order of preference. `build` may have none for [`Tier::Short`].
pub fn variants(kernel: &Kernel, strategy: Strategy, build: impl Fn(Tier) -> Option<Variant>) -> Vec<Variant> {
    let (hints, has_waves) = (kernel.hints, strategy == Strategy::Wave);
    let tiles = if kernel.reduces_whole() { MAX_SHORT_REDUCED_TILES } else { MAX_SHORT_TILES };
    let short = build(Tier::Short).map(|it| Variant { is_short: true, max_capacity: tiles * it.tile.len(), ..it });
    let covers = |short: &Variant| short.vendor.is_none() && hints.capacity.is_some_and(|it| it <= short.max_capacity);
    if short.as_ref().is_some_and(covers) {
        return Vec::from_iter(short);
    }
    // Each form makes host code larger, so the fallback for devices without waves has only one.
    let short = short.filter(|it| has_waves && it.tile.threads >= MIN_SHORT_THREADS);
    if hints.workgroup.is_some() {
        return short.into_iter().chain(build(Tier::Tuned)).collect();
    }
    let portable = build(Tier::Portable).expect("every kernel has this form");
    let tuned = build(Tier::Tuned).filter(|it| has_waves && (it.tile, &it.passes) != (portable.tile, &portable.passes));
    let tuned = tuned.map(|it| Variant { vendor: Some("nvidia"), ..it });
    short.into_iter().chain(tuned).chain([portable]).collect()
}
