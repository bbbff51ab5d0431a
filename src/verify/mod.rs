//! Compares a kernel with a sequential reference, over lengths and data chosen to break it.
//!
//! It knows a device only as an [`Executor`].

mod data;
mod lengths;
mod reference;
#[cfg(test)]
mod tests;

pub use data::Pattern;

use crate::plan::{Plan, Variant};

/// Runs one variant of one kernel, with the same scratch every time.
pub trait Executor {
    /// `buffers` are the caller's buffers in order of binding. Those that are writable get updated.
    fn execute(&mut self, len: u32, buffers: &mut [Vec<u32>]) -> anyhow::Result<()>;
}

/// Fills the output before a run, so that what the kernel fails to write shows.
const POISON: u32 = 0xdead_beef;

/// Elements after the end of a buffer, which the kernel must neither use nor change.
pub const GUARD_LEN: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub len: u32,
    pub pattern: Pattern,
    /// Whether the buffers go on past the end, or have exactly the size needed.
    pub guarded: bool,
    pub seed: u64,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Failure {
    pub len: u32,
    pub pattern: Pattern,
    pub index: u32,
    pub expected: String,
    pub found: String,
}

pub struct Verifier<'a> {
    pub plan: &'a Plan,
    pub variant: &'a Variant,
}

impl Verifier<'_> {
    /// Lengths rise and fall, so that each run meets the scratch that a different one left.
    pub fn cases(&self, longest: u32, seed: u64) -> Vec<Case> {
        let mut random = fastrand::Rng::with_seed(seed);
        let tile = self.variant.shape.tile_len();
        let mut cases = Vec::new();
        for len in lengths::choose(self.variant.shape, longest, &mut random) {
            let mut patterns = Pattern::for_kernel(&self.plan.kernel, len);
            // Long runs are there for the tiles, and the first patterns are those that test them.
            patterns.truncate(if len > 100 * tile { 2 } else { usize::MAX });
            let case = |pattern| Case { len, pattern, guarded: random.u8(..4) > 0, seed: random.u64(..) };
            cases.extend(patterns.into_iter().map(case));
        }
        random.shuffle(&mut cases);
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
        let mut buffers = self.buffers(case);
        let overwritten = self.plan.kernel.is_in_place().then(|| buffers[0].clone());
        executor.execute(case.len, &mut buffers)?;
        let input = overwritten.as_ref().unwrap_or(&buffers[0]);
        let output = &buffers[buffers.len() - 1];

        let element = self.plan.kernel.element;
        let words = element.words() as usize;
        let (results, guard) = output.split_at(self.plan.output_len(case.len) as usize * words);
        let wrong = reference::compare(&self.plan.kernel, self.variant.shape, case, input, results).or_else(|| {
            let changed = guard.iter().position(|&word| word != POISON)?;
            Some(((results.len() + changed) / words, "no write, because this is past the end".into()))
        });
        Ok(wrong.map(|(index, expected)| {
            let found = &output[index * words..][..words];
            let found = if found.iter().all(|&word| word == POISON) {
                "no write".into()
            } else {
                reference::show(element, found)
            };
            Failure { len: case.len, pattern: case.pattern, index: index as u32, expected, found }
        }))
    }

    /// The caller's buffers before the run.
    pub fn buffers(&self, case: &Case) -> Vec<Vec<u32>> {
        let kernel = &self.plan.kernel;
        let guard = if case.guarded { GUARD_LEN } else { 0 };
        let words = |len: u32| ((len + guard) * kernel.element.words()) as usize;
        let mut buffers = vec![data::generate(kernel, case)];
        buffers[0].resize(words(case.len), POISON);
        if !kernel.is_in_place() {
            buffers.push(vec![POISON; words(self.plan.output_len(case.len))]);
        }
        buffers
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { len, pattern, index, expected, found } = self;
        let pattern = format!("{pattern:?}").to_lowercase();
        writeln!(out, "is wrong at length {len} with {pattern} data, first at index {index}")?;
        write!(out, "  expected: {expected}\n  found:    {found}")
    }
}
