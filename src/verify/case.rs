//! One run of a kernel: its length, its data and its other parameters.

use super::{GUARD_LEN, Pattern};
use crate::check::{Kernel, Operation, Order, Range, Sort};
use crate::plan::{Arguments, Origin, Plan};

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub len: u32,
    /// Rows have this width, and so do segments on average.
    pub width: u32,
    pub pattern: Pattern,
    /// In a guarded case, the buffers go on past the end, a count lies anywhere in its buffer, and a range is moved.
    pub guarded: bool,
    pub seed: u64,
}

impl Case {
    /// Whatever isn't the input gets this seed, so that it is unrelated to the input.
    pub(super) fn shared_seed(&self) -> u64 {
        self.seed.rotate_left(32) ^ 1
    }

    pub fn arguments(&self, plan: &Plan) -> Arguments {
        let shift = plan.kernel.range().map_or(0, |range| self.moved(range).start - range.start);
        let arguments = Arguments::new(self.len, self.width);
        let arguments = arguments.with("range_shift", shift as u32).with("range_shift_high", (shift >> 32) as u32);
        let indices = plan.params.iter().filter(|param| matches!(param.origin, Origin::WordIndex(_)));
        indices.fold(arguments, |arguments, param| arguments.with(param.name, self.word_index()))
    }

    pub(super) fn word_index(&self) -> u32 {
        if self.guarded { (self.seed % u64::from(GUARD_LEN)) as u32 } else { 0 }
    }

    /// Returns the kernel that needs no shift of its range to do the same.
    pub(super) fn kernel(&self, plan: &Plan) -> Kernel {
        let mut kernel = plan.kernel.clone();
        if let Operation::Histogram(range) | Operation::Sort(Sort { order: Order::Counting(range), .. }) =
            &mut kernel.operation
        {
            *range = self.moved(*range);
        }
        kernel
    }

    fn moved(&self, range: Range) -> Range {
        let (key, mut random) = (range.key, fastrand::Rng::with_seed(self.shared_seed()));
        let least = key.least_integer();
        let greatest = least + i128::from(key.mask()) + 1 - i128::from(range.buckets);
        let starts = [range.start, range.start - 3, least, greatest, random.i128(least..=greatest)];
        let start = if self.guarded { starts[random.usize(..starts.len())] } else { range.start };
        Range { start: start.max(least), ..range }
    }
}
