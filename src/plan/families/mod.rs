//! A planner for each family of statement. The times in their tables are those of `docs/performance.md`.

mod columns;
mod expand;
mod fold;
mod fold_tile;
pub mod function;
mod histogram;
mod select;
mod sort;
pub mod sort_passes;
mod sort_shapes;
mod staging;
mod tiers;
mod top;
mod window;

use super::bindings::Buffer;
use super::{Policy, Variant};
use crate::check::{Kernel, Operation, Sort, Strategy};

pub struct Design {
    /// The caller's buffers come first, in the order of a host's arguments, and then scratch.
    pub buffers: Vec<Buffer>,
    pub variants: Vec<Variant>,
}

pub fn design(kernel: &Kernel, policy: Policy) -> Design {
    match &kernel.operation {
        Operation::Fold(fold) if !kernel.is_function() => fold::design(kernel, fold, policy),
        Operation::Fold(_) | Operation::Match => function::design(kernel),
        Operation::Select(_) | Operation::Unique(_) => select::design(kernel, policy),
        Operation::Sort(sort @ Sort { top: Some(wanted), .. }) => top::design(kernel, sort, *wanted, policy),
        Operation::Sort(sort) => sort::design(kernel, sort, policy),
        Operation::Expand(_) => expand::design(kernel, policy),
        Operation::Histogram(range) => histogram::design(kernel, *range, policy),
    }
}

/// Returns the strategy that the statement asks for, or else both.
fn strategies(kernel: &Kernel) -> Vec<Strategy> {
    kernel.hints.strategy.map_or(vec![Strategy::Wave, Strategy::Shared], |strategy| vec![strategy])
}
