//! The references for sorts, selections and histograms, in plain Rust. These must match bit for bit.

use std::cmp::Ordering;

use rayon::slice::ParallelSliceMut;

use super::mapper::Mapper;
use super::run::{Run, Verdict};
use crate::check::{Callback, Order, Range, Scalar, Sort, Values};
use crate::plan::Role;

pub fn bucket(range: Range, key: u64) -> u32 {
    (range.key.integer(key) - range.start).clamp(0, i128::from(range.buckets) - 1) as u32
}

pub fn compare_keys(sort: &Sort, a: u64, b: u64) -> Ordering {
    let order = match (sort.order, sort.key) {
        (Order::Counting(range), _) => bucket(range, a).cmp(&bucket(range, b)),
        (Order::Radix(Some([first, end])), _) => {
            let field = |key: u64| key << (64 - end) >> (64 - end + first);
            field(a).cmp(&field(b))
        }
        (_, Scalar::F32) => f32::from_bits(a as u32).total_cmp(&f32::from_bits(b as u32)),
        (_, Scalar::F64) => f64::from_bits(a).total_cmp(&f64::from_bits(b)),
        (_, Scalar::I32) => (a as i32).cmp(&(b as i32)),
        (_, Scalar::I64) => (a as i64).cmp(&(b as i64)),
        _ => a.cmp(&b),
    };
    if sort.descending { order.reverse() } else { order }
}

fn keys<'a>(run: &Run<'a>, key: Scalar) -> impl Iterator<Item = u64> + use<'a> {
    let keys = run.words_before(Role::INPUT).chunks(key.bytes() as usize / 4).take(run.case.len as usize);
    keys.map(|words| words.iter().rfold(0, |bits, &word| bits << 32 | u64::from(word)))
}

pub fn compare_sort(sort: &Sort, run: &Run) -> Result<(), Verdict> {
    let mut sorted: Vec<(u64, u32)> = keys(run, sort.key).zip(0..).collect();
    sorted.par_sort_by(|a, b| compare_keys(sort, a.0, b.0));
    let order = || sorted.iter().map(|&(_, index)| index);
    run.expect(Role::INPUT, order().map(run.element(Role::INPUT)))?;
    compare_values(Role::VALUES, order(), run)?;
    let (Order::Counting(range), true) = (sort.order, run.plan.kernel.sink.starts) else { return Ok(()) };
    let mut counts = counts(range, run);
    if sort.descending {
        counts.reverse();
    }
    let starts = counts.into_iter().chain([0]).scan(0, |next, count| Some(std::mem::replace(next, *next + count)));
    run.expect(Role::STARTS, starts.map(u32::to_le_bytes))
}

pub fn compare_histogram(range: Range, run: &Run) -> Result<(), Verdict> {
    run.expect(Role::OUTPUT, counts(range, run).into_iter().map(u32::to_le_bytes))
}

fn counts(range: Range, run: &Run) -> Vec<u32> {
    let mut counts = vec![0; range.buckets as usize];
    keys(run, range.key).for_each(|key| counts[bucket(range, key) as usize] += 1);
    counts
}

pub fn compare_select(predicate: &Callback, run: &Run) -> Result<(), Verdict> {
    let (mut mapper, element) = (Mapper::new(predicate, run.before(Role::UNIFORM)), run.element(Role::INPUT));
    let (mut kept, mut leaves) = (Vec::new(), Vec::new());
    for index in 0..run.case.len {
        leaves.clear();
        leaves.extend(predicate.input.read(element(index)));
        kept.extend((mapper.apply(&leaves, index)? != [0]).then_some(index));
    }
    run.expect(Role::COUNT, [(kept.len() as u32).to_le_bytes()])?;
    run.expect(Role::OUTPUT, kept.iter().copied().map(element))?;
    compare_values(Role::VALUES_OUT, kept.into_iter(), run)
}

fn compare_values(output: Role, order: impl Iterator<Item = u32>, run: &Run) -> Result<(), Verdict> {
    match run.plan.kernel.source.values {
        Some(Values { is_index: true, .. }) => run.expect(output, order.map(u32::to_le_bytes)),
        Some(_) => run.expect(output, order.map(run.element(Role::VALUES))),
        None => Ok(()),
    }
}
