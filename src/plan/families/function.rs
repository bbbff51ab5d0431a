//! Plans a workgroup or wave function, and the kernel that calls it for `run`, `verify` and `bench`.

use super::Design;
use super::fold::use_operator;
use crate::check::{Element, FoldKind, Kernel, Scalar, Scope, Strategy, Type};
use crate::plan::bindings::Buffer;
use crate::plan::layers::PORTABLE_THREADS;
use crate::plan::{Count, Pass, Role, Tile, Variant};

/// A function is timed over this many calls in a row.
pub const TIMED_CALLS: u32 = 256;

/// A file's functions may have this many words of slots. The rest of 16 KiB is for a total.
const SLOT_WORDS: u32 = (4 << 10) - 64;

pub fn design(kernel: &Kernel) -> Design {
    let (element, word) = (&kernel.source.element, &Element::of(Scalar::U32));
    let mask = &Element::new(Type::Vector(4, Scalar::U32), false);
    let (result, is_wave) =
        (if kernel.fold().is_some() { element } else { mask }, matches!(kernel.scope, Scope::Wave { .. }));
    // A second call takes `values` and gives `values_out`.
    let mut buffers = Vec::from([Role::INPUT, Role::VALUES].map(|role| Buffer::read(role, element, Count::LEN)));
    buffers.extend(is_wave.then(|| Buffer::read(Role::FLAGS, word, Count::LEN)));
    let last = if is_wave { (Role::LANES, word) } else { (Role::TOTALS, result) };
    let written = [(Role::OUTPUT, result), (Role::VALUES_OUT, result), last];
    buffers.extend(written.map(|(role, element)| Buffer::written(role, element, Count::LEN)));
    let variant = match kernel.scope {
        Scope::Workgroup { threads } => raking(kernel, threads),
        _ => wave(kernel),
    };
    Design { buffers, variants: vec![variant] }
}

fn start(kernel: &Kernel, strategy: Strategy, threads: u32) -> Variant {
    let mut variant = Variant::new(kernel, strategy, Tile::of_one_item_each(threads));
    kernel.fold().into_iter().for_each(|fold| use_operator(&mut variant, kernel, fold));
    variant.use_carry(carry_words(kernel));
    variant.set(&[("CALLS", TIMED_CALLS)]);
    variant.passes.push(Pass::new(kernel, "call", variant.tile.count()));
    variant
}

fn carry_words(kernel: &Kernel) -> u32 {
    kernel.fold().map_or(1, |fold| fold.accumulator().words())
}

fn wave(kernel: &Kernel) -> Variant {
    let mut variant = start(kernel, Strategy::Wave, PORTABLE_THREADS);
    variant.choose(&match (kernel.fold(), kernel.scope) {
        (None, _) => ["function/match", "harness/wave", "harness/match"],
        (_, Scope::Wave { masked: true }) => ["function/wave_masked", "harness/wave", "harness/wave_masked"],
        _ => ["function/wave_all", "harness/wave", "harness/wave_all"],
    });
    variant
}

fn workgroup(kernel: &Kernel, strategy: Strategy, threads: u32, slots: u32) -> Variant {
    let mut variant = start(kernel, strategy, threads);
    variant.choose(&["function/workgroup", "harness/workgroup"]);
    variant.choose(&match kernel.fold().map(|fold| fold.kind) {
        Some(FoldKind::Reduce) => ["function/workgroup_reduce", "harness/second_reduce"],
        _ => ["function/workgroup_scan", "harness/second_scan"],
    });
    variant.set(&[("SLOTS", slots)]);
    variant
}

/// A few threads scan the others' values. If the slots can't hold them all, the threads go in slices.
fn raking(kernel: &Kernel, threads: u32) -> Variant {
    let rakers = |slice: u32| slice.div_ceil(4).min(u32::BITS);
    let slots = |slice: u32| rakers(slice) * ((slice.div_ceil(rakers(slice)) | 1) + 2) + 1;
    let mut slices = (1..=threads).map(|slices| threads.div_ceil(slices));
    let slice = slices.find(|&slice| slots(slice) * carry_words(kernel) <= SLOT_WORDS).expect("one value fits");
    let strategy = kernel.hints.strategy.unwrap_or(Strategy::Shared);
    let mut variant = workgroup(kernel, strategy, threads, slots(slice));
    variant.choose(&[
        "function/rake",
        if strategy == Strategy::Wave { "function/rake_wave" } else { "function/rake_shared" },
    ]);
    variant.set(&[("SLICE_THREADS", slice), ("RAKERS", rakers(slice))]);
    variant
}

#[cfg(feature = "cli")]
pub fn baseline(kernel: &Kernel) -> Option<Variant> {
    let Scope::Workgroup { threads } = kernel.scope else { return None };
    let mut variant = workgroup(kernel, Strategy::Shared, threads, 2 * threads);
    variant.choose(&["function/baseline"]);
    variant.set(&[("DOUBLINGS", threads.next_power_of_two().ilog2())]);
    Some(variant).filter(|_| 2 * threads * carry_words(kernel) <= SLOT_WORDS)
}
