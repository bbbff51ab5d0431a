//! Compares a kernel with a sequential reference, over lengths and data chosen to break it.
//!
//! It knows a device only as an [`Executor`].

mod builtin;
mod calls;
mod case;
mod columns;
mod data;
mod domain;
mod failure;
mod interpreted;
mod keys;
mod lengths;
mod mapper;
mod moves;
#[cfg(test)]
pub mod planting;
mod reference;
mod run;
#[cfg(test)]
mod tests;

pub use case::Case;
pub use data::Pattern;
pub use failure::{Failure, Misbehaviour};

use crate::check::{Builtin, Operation, Operator};
use crate::plan::{Arguments, Origin, Plan, Role, Variant};
use domain::Demand;
use failure::Cause;
use run::{Run, Verdict};

/// An executor runs one variant of one kernel, with the same scratch every time.
pub trait Executor {
    /// `buffers` are the caller's buffers in order of binding. Those that are writable get updated.
    fn execute(&mut self, arguments: &Arguments, buffers: &mut [Vec<u32>]) -> anyhow::Result<()>;
}

/// This fills the output before a run, so that what the kernel fails to write shows.
const POISON: u32 = 0xdead_beef;

/// This many elements follow the end of a buffer, and the kernel must neither use nor change them.
pub const GUARD_LEN: u32 = 64;

pub struct Verifier<'a> {
    pub plan: &'a Plan,
    pub variant: &'a Variant,
}

impl Verifier<'_> {
    /// Lengths rise and fall, so that each run meets the scratch that a different one left.
    pub fn cases(&self, longest: u32, seed: u64) -> Vec<Case> {
        let mut random = fastrand::Rng::with_seed(seed);
        let tile = self.variant.tile.len();
        let mut cases = Vec::new();
        for len in lengths::choose(self.variant.tile, longest, &mut random) {
            let mut patterns = Pattern::for_kernel(&self.plan.kernel, len);
            // Long runs are there for the tiles, and the first patterns are those that test them.
            patterns.truncate(if len > 100 * tile { 2 } else { usize::MAX });
            let case = |pattern| Case {
                len,
                pattern,
                width: lengths::width(self.variant.tile, len, &mut random),
                guarded: random.u8(..4) > 0,
                seed: random.u64(..),
            };
            cases.extend(patterns.into_iter().map(case));
        }
        random.shuffle(&mut cases);
        cases
    }

    /// This is for executors that are too slow for every pattern at every length. Up to a tile, one length in
    /// `thinning` is kept.
    pub fn one_case_per_length(&self, longest: u32, thinning: usize, seed: u64) -> Vec<Case> {
        let (mut cases, mut lengths) = (self.cases(longest, seed), std::collections::HashSet::new());
        cases.retain(|case| {
            lengths.insert(case.len) && (case.len >= self.variant.tile.len() || lengths.len() % thinning == 0)
        });
        cases
    }

    /// Runs the cases, calling `done` after each. A failure is at the shortest length found.
    pub fn verify(
        &self,
        executor: &mut dyn Executor,
        cases: &[Case],
        done: impl Fn(&Case),
    ) -> anyhow::Result<Option<Failure>> {
        let mut shortest: Option<(Case, Failure)> = None;
        for case in cases {
            if shortest.as_ref().is_none_or(|(failed, _)| case.len < failed.len)
                && let Some(failure) = self.run(executor, case)?
            {
                shortest = Some((*case, failure));
            }
            done(case);
        }
        let Some((case, mut failure)) = shortest else { return Ok(None) };
        let mut too_short = 0;
        while too_short < failure.len {
            let len = too_short.midpoint(failure.len);
            match self.run(executor, &Case { len, ..case })? {
                Some(shorter) => failure = shorter,
                None => too_short = len + 1,
            }
        }
        Ok(Some(failure))
    }

    pub fn run(&self, executor: &mut dyn Executor, case: &Case) -> anyhow::Result<Option<Failure>> {
        self.run_on(executor, case, &mut self.buffers(case))
    }

    /// `buffers` must be those of the case.
    pub fn run_on(
        &self,
        executor: &mut dyn Executor,
        case: &Case,
        buffers: &mut [Vec<u32>],
    ) -> anyhow::Result<Option<Failure>> {
        let failure = self.run_once(executor, case, buffers, false)?;
        let (Some(Failure { cause: Cause::Wrong(_), .. }), Some(map)) = (&failure, self.plan.kernel.callback()) else {
            return Ok(failure);
        };
        // A device may round a float to another integer than the reference does. If that could be the cause, the
        // case runs again without the inputs that are open to it.
        let mut steady = self.buffers(case);
        let unsteady = domain::restrict(self.plan, map, Demand::SameIntegers, case, &mut steady);
        if !unsteady.found {
            return Ok(failure);
        }
        buffers.swap_with_slice(&mut steady);
        let operator = self.plan.kernel.fold().map(|fold| &fold.operator);
        let keeps_errors_small =
            matches!(operator, Some(Operator::Builtin(Builtin::Sum | Builtin::Min | Builtin::Max)));
        let failure = self.run_once(executor, case, buffers, unsteady.left && keeps_errors_small)?;
        anyhow::ensure!(
            failure.is_none() || !unsteady.left || keeps_errors_small,
            "`{}` can't be verified on this device: `{}` makes integers from floats whose last digits differ between \
             devices, and only `sum`, `min` and `max` keep such a difference small",
            self.plan.kernel.name,
            map.function.name
        );
        Ok(failure)
    }

    fn run_once(
        &self,
        executor: &mut dyn Executor,
        case: &Case,
        buffers: &mut [Vec<u32>],
        allows_leeway: bool,
    ) -> anyhow::Result<Option<Failure>> {
        let (plan, Case { len, width, pattern, .. }) = (self.plan, *case);
        let is_overwritten = |at: usize| {
            plan.bindings[at].is_written() && matches!(plan.bindings[at].role, Role::INPUT | Role::DATA | Role::VALUES)
        };
        let overwritten: Vec<_> =
            buffers.iter().enumerate().map(|(at, words)| is_overwritten(at).then(|| words.clone())).collect();
        let executed = executor.execute(&case.arguments(plan), buffers);
        for param in &plan.params {
            // The reference looks for the word at the start.
            if let Origin::WordIndex(role) = param.origin {
                plan.position(role).into_iter().for_each(|at| buffers[at].rotate_left(case.word_index() as usize));
            }
        }
        let cause = match executed {
            Err(error) => Cause::Misbehaviour { fault: error.downcast::<Misbehaviour>()?.0 },
            Ok(()) => match self.compare(&Run { plan, case, overwritten: &overwritten, after: buffers, allows_leeway })
            {
                Ok(()) => return Ok(None),
                Err(Verdict::Wrong(wrong)) => Cause::Wrong(wrong),
                Err(Verdict::Unknown(fault)) => anyhow::bail!(
                    "the reference can't evaluate `{}` on {} data: {fault}",
                    fault.function,
                    pattern.word()
                ),
            },
        };
        Ok(Some(Failure { len, width: plan.kernel.parts.rows.then_some(width), pattern, cause }))
    }

    fn compare(&self, run: &Run) -> Result<(), Verdict> {
        let (kernel, tile) = (run.case.kernel(self.plan), self.variant.tile);
        match &kernel.operation {
            Operation::Fold(fold) if !kernel.is_function() => reference::compare(fold, tile, run)?,
            Operation::Fold(_) | Operation::Match => calls::compare(tile, run)?,
            Operation::Select(predicate) => moves::compare_select(predicate, run)?,
            Operation::Sort(sort) => moves::compare_sort(sort, run)?,
            Operation::Histogram(range) => moves::compare_histogram(*range, run)?,
        }
        let mut written = self.plan.callers_buffers().filter(|(binding, _)| binding.is_written());
        written.try_for_each(|(binding, contents)| {
            run.expect_end(binding.role, contents.count.at(&run.case.arguments(self.plan)))
        })
    }

    /// Returns the caller's buffers before the run. Whatever isn't data is poison.
    pub fn buffers(&self, case: &Case) -> Vec<Vec<u32>> {
        let (kernel, arguments) = (case.kernel(self.plan), case.arguments(self.plan));
        let buffers = self.plan.callers_buffers().map(|(binding, contents)| {
            let guard = if case.guarded && binding.role != Role::UNIFORM { GUARD_LEN } else { 0 };
            let bytes = (contents.count.at(&arguments) + guard) as usize * contents.element.stride as usize;
            let mut words = vec![POISON; bytes.div_ceil(4)];
            data::fill(&kernel, binding.role, contents, case, &mut words);
            words
        });
        let mut buffers: Vec<_> = buffers.collect();
        if let Some(map) = self.plan.kernel.callback().filter(|map| map.function.library.code.may_fault()) {
            domain::restrict(self.plan, map, Demand::Result, case, &mut buffers);
        }
        buffers
    }
}
