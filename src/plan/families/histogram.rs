//! Plans histograms, which have no use for wave operations.

use super::Design;
use crate::check::{Kernel, Range, Strategy};
use crate::plan::bindings::{self, Buffer};
use crate::plan::layers::{PORTABLE_THREADS, bucket_groups, workgroup_words};
use crate::plan::{Count, Pass, Policy, Role, Tile, Variant};

/// With this many keys in each thread, a histogram of 256 buckets runs at 0.95 of a copy.
const ITEMS_PER_THREAD: u32 = 16;

pub fn design(kernel: &Kernel, range: Range, policy: Policy) -> Design {
    let mut buffers = bindings::sources(kernel);
    buffers.push(Buffer::words(Role::OUTPUT, range.buckets));

    let threads = kernel.hints.workgroup.unwrap_or(PORTABLE_THREADS);
    let tile = Tile { items_per_thread: ITEMS_PER_THREAD, ..Tile::of_one_item_each(threads) };
    let mut variant = Variant::new(kernel, Strategy::Shared, tile);
    variant.choose(&["kernel/histogram"]);
    variant.use_keys(range.key, Some(range), false);
    // A workgroup counts in its own memory if every bucket fits there, and otherwise has a token one.
    variant
        .set(&[("LOCAL_BUCKETS", if range.buckets <= workgroup_words(PORTABLE_THREADS) { range.buckets } else { 1 })]);
    let passes = [("clear", Count::exactly(bucket_groups(range, tile))), ("count", variant.use_shares(policy))];
    variant.passes = passes.map(|(template, groups)| Pass::new(kernel, template, groups)).into();
    Design { buffers, variants: vec![variant] }
}
