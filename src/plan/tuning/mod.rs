//! How much work a thread and a workgroup take on. Measurements are from an H100 80GB HBM3.
//! Those in one list compare with one another, not with the benchmark's current figures.

mod fold;
mod sort;

use super::{Moves, Shape, value_form};
use crate::check::{Algorithm, Collective, Fold, Kernel, Select, Strategy, Work};

/// The most that WebGPU's default limits allow.
const PORTABLE_THREADS: u32 = 256;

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

/// Words that a thread of a selection holds. 2^28 `u32`: 650 µs with 32, 637 with 40, 623 with 48 or 60.
const SELECT_WORDS: u32 = 48;

/// Keys that a thread of a histogram loads at once.
const HISTOGRAM_RUN: u32 = 16;

/// The words of slots that a file's functions may have. The rest of 16 KiB is for a total.
const FUNCTION_WORDS: u32 = (4 << 10) - 64;

/// One that fits every device, and perhaps a faster one that doesn't.
pub fn shapes(kernel: &Kernel, strategy: Strategy, algorithm: Algorithm) -> (Shape, Option<Shape>) {
    let threads = kernel.workgroup.unwrap_or(PORTABLE_THREADS);
    let shape = match &kernel.work {
        Work::Sort(sort) => return sort::shapes(sort, kernel.workgroup, strategy),
        Work::Fold(fold) if algorithm == Algorithm::HillisSteele => carrying(fold, plain(threads, strategy)),
        Work::Fold(fold) if algorithm == Algorithm::Lookback && kernel.workgroup.is_none() => {
            let special = fold::squares(fold, strategy).or_else(|| fold::few_threads(fold, strategy));
            special.unwrap_or_else(|| fold::shape(fold, None, strategy))
        }
        Work::Fold(fold) => fold::shape(fold, kernel.workgroup, strategy),
        Work::Select(select) => selection(select, threads, strategy),
        Work::Histogram(_) => Shape { run: HISTOGRAM_RUN, ..plain(threads, strategy) },
        Work::Function(Collective::Workgroup { fold, threads }) => {
            let whole = Shape { sliced: true, ..carrying(fold, plain(*threads, strategy)) };
            let mut shapes = (1..=*threads).map(|slices| Shape { holders: threads.div_ceil(slices), ..whole });
            shapes.find(|shape| shape.slots() * shape.carry_words <= FUNCTION_WORDS).expect("one value fits")
        }
        Work::Function(_) => carrying(&kernel.arithmetic(), plain(threads, strategy)),
    };
    (shape, None)
}

#[cfg(feature = "cli")]
pub fn baseline(kernel: &Kernel) -> Option<Shape> {
    let Work::Function(Collective::Workgroup { fold, threads }) = &kernel.work else { return None };
    let shape = Shape { holders: 2 * threads, sliced: true, ..carrying(fold, plain(*threads, Strategy::Shared)) };
    Some(shape).filter(|shape| shape.slots() * shape.carry_words <= FUNCTION_WORDS)
}

/// One `u32` for each thread.
fn plain(threads: u32, strategy: Strategy) -> Shape {
    Shape {
        threads,
        moves: Moves::Direct,
        holders: threads,
        sliced: false,
        run: 1,
        rounds: 1,
        carry_words: 1,
        slot_spacing: if strategy == Strategy::Wave { MIN_WAVE } else { 1 },
        window: threads.min(COMMON_WAVE),
        max_polls: MAX_POLLS,
        max_parts: MAX_PARTS,
        digit_bits: 1,
        passages: 1,
    }
}

fn carrying(fold: &Fold, shape: Shape) -> Shape {
    Shape { carry_words: carry_words(fold), ..shape }
}

fn carry_words(fold: &Fold) -> u32 {
    value_form(fold).words() + u32::from(fold.restarts())
}

fn selection(select: &Select, threads: u32, strategy: Strategy) -> Shape {
    let shape = plain(threads, strategy);
    let widest =
        select.values.iter().map(|values| values.element.words()).fold(select.predicate.input.words(), u32::max);
    Shape { holders: threads - threads % shape.lanes(), run: (SELECT_WORDS / widest).max(2), ..shape }
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use crate::emit::units;
    use crate::plan::{Plan, Variant};

    const WIDE: &str = "struct Wide { a: f16, b: array<mat3x3f, 5> } fn first(a: Wide, b: Wide) -> Wide { return a; }
        fn lift(x: vec3f) -> Wide { return Wide(); } operator first identity Wide() unchecked";

    #[test]
    fn kernels_fit_their_workgroup_memory_and_need_less_scratch_than_input() {
        let builtin = ["u32", "vec3u", "vec4f", "vec3u packed", "vec4u segmented", "f16", "vec4<f64> deterministic"]
            .map(|ty| format!("sum over {ty}"));
        for rest in builtin.into_iter().chain(["first over Wide".into(), "first over Wide map lift rows".into()]) {
            for workgroup in [1, 31, 100, 256, 257, 1024].map(Some).into_iter().chain([None]) {
                let clause = workgroup.map_or(String::new(), |threads| format!("workgroup {threads}"));
                let plan = Plan::of(&format!("{WIDE} scan inclusive {rest} {clause}"));
                for unit in units(&plan).unwrap() {
                    let (shape, threads) = (unit.variant.shape, unit.variant.shape.threads);
                    assert!(unit.shader.workgroup_bytes() <= super::workgroup_words(threads) * 4, "{rest}: {shape:?}");
                    assert!(
                        threads == 1
                            || shape.record_words() * 4 < shape.tile_len() * plan.kernel.arithmetic().element.stride,
                        "{rest}: {shape:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn sorts_and_selections_fit_too_and_a_sort_needs_under_1_3_times_its_data() {
        let plain =
            ["sort radix over f32", "sort radix over u64 with f16", "sort counting over i32 range -9..999 with index"];
        for statement in plain.into_iter().chain(["histogram over u32 range 0..4000", "select odd over u32 with vec3f"])
        {
            for workgroup in ["", "workgroup 1", "workgroup 27", "workgroup 100", "workgroup 256", "workgroup 1024"] {
                let plan =
                    Plan::of(&format!("fn odd(x: u32) -> bool {{ return x % 2 == 1; }} {statement} {workgroup}"));
                let data: u64 = plan.callers_buffers().map(|(_, contents)| contents.size().at(1 << 20, 1)).sum();
                for unit in units(&plan).unwrap() {
                    let Variant { shape, scratch, is_large, .. } = unit.variant;
                    let room = if *is_large { 12 << 10 } else { super::workgroup_words(shape.threads) };
                    assert!(unit.shader.workgroup_bytes() <= room * 4, "{statement}: {shape:?}");
                    let scratch: u64 = scratch.iter().map(|size| size.at(1 << 20, 1)).sum();
                    assert!(scratch * 10 < data * 13, "{statement}: {shape:?}");
                }
            }
        }
    }
}
