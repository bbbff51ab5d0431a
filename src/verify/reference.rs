//! Walks the input in scan order, one element after another, and compares each result.

use super::Case;
use super::builtin::BuiltinAccumulator;
use super::interpreted::CustomAccumulator;
use super::mapper::Mapper;
use super::run::{Results, Run, Verdict};
use crate::check::{Fold, FoldKind, Kernel, Operator};
use crate::interpret::Fault;
use crate::plan::{Role, Tile};

/// An accumulator is a running combination. Values are the bits of their leaves.
pub trait Accumulator {
    /// Goes back to the `init` value, or to nothing.
    fn restart(&mut self);
    fn add(&mut self, input: &[u64], index: u32) -> Result<(), Fault>;
    fn accepts(&self, found: &[u64]) -> bool;
    /// Widens the tolerance to what other groupings of the same elements need. This may be slow.
    fn try_other_groupings(&mut self) -> Result<(), Fault> {
        Ok(())
    }
    /// Returns each leaf, and how far a float may be from it.
    fn expected(&self) -> Vec<(u64, f64)>;
}

fn accumulator<'a>(fold: &'a Fold, tile: Tile, run: &Run<'a>) -> Box<dyn Accumulator + 'a> {
    let mapper = || run.plan.kernel.source.map.as_ref().map(|map| Mapper::new(map, run.before(Role::UNIFORM)));
    match &fold.operator {
        Operator::Custom(custom) => Box::new(CustomAccumulator::new(fold, custom, mapper)),
        Operator::Builtin(builtin) => Box::new(BuiltinAccumulator::new(fold, *builtin, tile, run, mapper())),
    }
}

/// Feeds elements to an accumulator, and holds results against it.
pub struct Walker<'a> {
    fold: &'a Fold,
    run: &'a Run<'a>,
    running: Box<dyn Accumulator + 'a>,
    /// These are the bytes of a result that aren't part of any scalar.
    padding: Vec<usize>,
    leaves: Vec<u64>,
}

impl<'a> Walker<'a> {
    pub fn new(fold: &'a Fold, tile: Tile, run: &'a Run) -> Self {
        let mut used = vec![0; fold.element.stride as usize];
        fold.element.write(std::iter::repeat(u64::MAX), &mut used);
        let padding = (0..used.len()).filter(|&at| used[at] == 0).collect();
        Self { fold, run, running: accumulator(fold, tile, run), padding, leaves: Vec::new() }
    }

    pub fn restart(&mut self) {
        self.running.restart();
    }

    /// Adds an element, and checks its result if this is a scan.
    pub fn step(&mut self, input: &[u8], output: Results, index: u32) -> Result<(), Verdict> {
        if self.fold.kind == FoldKind::Exclusive {
            self.check(output, index)?;
        }
        let element = &self.run.plan.kernel.source.element;
        self.leaves.clear();
        self.leaves.extend(element.read(&input[index as usize * element.stride as usize..]));
        self.running.add(&self.leaves, index)?;
        if self.fold.kind == FoldKind::Inclusive {
            self.check(output, index)?;
        }
        Ok(())
    }

    pub fn check(&mut self, (role, output): Results, index: u32) -> Result<(), Verdict> {
        let element = &self.fold.element;
        let bytes = &output[index as usize * element.stride as usize..];
        self.leaves.clear();
        self.leaves.extend(element.read(bytes));
        let mut is_right = self.running.accepts(&self.leaves);
        if !is_right {
            self.running.try_other_groupings()?;
            is_right = self.running.accepts(&self.leaves);
        }
        if !is_right {
            let (bits, tolerances): (Vec<_>, Vec<_>) = self.running.expected().into_iter().unzip();
            let tolerance = tolerances.into_iter().fold(0.0, f64::max);
            let within = if tolerance > 0.0 { format!(", within {tolerance:.1e}") } else { String::new() };
            return Err(self.run.wrong(role, index, element.show(&bits) + &within));
        } else if self.padding.iter().any(|&at| bytes[at] != 0) {
            return Err(self.run.wrong(role, index, "the same, with padding of zero".into()));
        }
        Ok(())
    }
}

/// Stops at the first wrong result in scan order.
pub fn compare(fold: &Fold, tile: Tile, run: &Run) -> Result<(), Verdict> {
    let (mut walker, Case { len, width, .. }) = (Walker::new(fold, tile, run), *run.case);
    let Kernel { source, parts, sink, .. } = &run.plan.kernel;
    let [input, output] = if sink.in_place { [Role::DATA; 2] } else { [Role::INPUT, Role::OUTPUT] };
    let (input, output, flags) = (run.before(input), run.results(output), run.words_before(Role::FLAGS));
    let has_boundary_before = |index: u32| {
        parts.rows && index.is_multiple_of(width) || flags.get(index as usize).is_some_and(|&flag| flag != 0)
    };
    let is_reduction = fold.kind == FoldKind::Reduce;
    walker.restart();
    for step in 0..len {
        let index = if source.reverse { len - 1 - step } else { step };
        if step > 0 && has_boundary_before(index + u32::from(source.reverse)) {
            walker.restart();
        }
        walker.step(input, output, index)?;
        if is_reduction && parts.rows && (index + 1 == len || has_boundary_before(index + 1)) {
            walker.check(output, index / width)?;
        }
    }
    if is_reduction && !parts.rows { walker.check(output, 0) } else { Ok(()) }
}
