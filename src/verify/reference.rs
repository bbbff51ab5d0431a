//! Walks the input in scan order, one element after another, and compares each result.

use super::Case;
use super::builtin::BuiltinFold;
use super::interpreted::{CustomFold, Mapper};
use crate::check::{Kernel, Operation, Operator};
use crate::interpret::Fault;
use crate::plan::Shape;

/// A running combination. Values are the bits of their leaves.
pub trait Fold {
    /// Goes back to the `init` value, or to nothing.
    fn restart(&mut self);
    fn add(&mut self, input: &[u64], index: u32) -> Result<(), Fault>;
    fn accepts(&self, found: &[u64]) -> bool;
    /// Each leaf, and how far a float may be from it.
    fn expected(&self) -> Vec<(u64, f64)>;
}

/// Buffers that the kernel doesn't have are empty.
pub struct Buffers<'a> {
    pub input: &'a [u8],
    pub flags: &'a [u32],
    pub uniform: &'a [u8],
    pub output: &'a [u8],
}

/// The first wrong result in scan order, and what it should be.
pub fn compare(kernel: &Kernel, shape: Shape, case: &Case, buffers: &Buffers) -> Result<Option<(u32, String)>, Fault> {
    match &kernel.operator {
        Operator::Custom(custom) => walk(kernel, case, buffers, CustomFold::new(kernel, custom, buffers.uniform)),
        Operator::Builtin(builtin) => {
            let mapper = kernel.map.as_ref().map(|map| Mapper::new(map, buffers.uniform));
            walk(kernel, case, buffers, BuiltinFold::new(kernel, *builtin, shape, case, mapper))
        }
    }
}

fn walk<F: Fold>(kernel: &Kernel, case: &Case, buffers: &Buffers, mut fold: F) -> Result<Option<(u32, String)>, Fault> {
    let (input, output, Case { len, width, .. }) = (kernel.input(), &kernel.element, *case);
    let mut used = vec![0; output.stride as usize];
    output.write(std::iter::repeat(u64::MAX), &mut used);
    let padding: Vec<_> = (0..used.len()).filter(|&at| used[at] == 0).collect();

    let (mut next, mut found) = (Vec::new(), Vec::new());
    let mut wrong_at = |fold: &F, index: u32| {
        let bytes = &buffers.output[index as usize * output.stride as usize..];
        found.clear();
        found.extend(output.read(bytes));
        if !fold.accepts(&found) {
            let (bits, tolerances): (Vec<_>, Vec<_>) = fold.expected().into_iter().unzip();
            let tolerance = tolerances.into_iter().fold(0.0, f64::max);
            let within = if tolerance > 0.0 { format!(", within {tolerance:.1e}") } else { String::new() };
            return Some((index, output.show(&bits) + &within));
        }
        padding.iter().any(|&at| bytes[at] != 0).then(|| (index, "the same, with padding of zero".into()))
    };
    let has_boundary_before = |index: u32| {
        kernel.rows && index.is_multiple_of(width) || buffers.flags.get(index as usize).is_some_and(|&flag| flag != 0)
    };

    fold.restart();
    for step in 0..len {
        let index = if kernel.is_reverse() { len - 1 - step } else { step };
        if step > 0 && has_boundary_before(index + u32::from(kernel.is_reverse())) {
            fold.restart();
        }
        let before = if kernel.is_exclusive() { wrong_at(&fold, index) } else { None };
        next.clear();
        next.extend(input.read(&buffers.input[index as usize * input.stride as usize..]));
        fold.add(&next, index)?;
        let wrong = match kernel.operation {
            Operation::Scan { exclusive: false, .. } => wrong_at(&fold, index),
            Operation::Reduce if kernel.rows && (index + 1 == len || has_boundary_before(index + 1)) => {
                wrong_at(&fold, index / width)
            }
            _ => before,
        };
        if wrong.is_some() {
            return Ok(wrong);
        }
    }
    Ok(if kernel.operation == Operation::Reduce && !kernel.rows { wrong_at(&fold, 0) } else { None })
}
