//! Plans histograms, which have no use for wave operations.

use super::Design;
use crate::check::{Kernel, Range, Scalar, Strategy};
use crate::plan::bindings::{self, Buffer};
use crate::plan::layers::{PORTABLE_THREADS, bucket_groups, buckets, items_per_thread, workgroup_words};
use crate::plan::{Pass, Policy, Role, Tile, Variant};

/// With this many keys in each thread, a histogram of 256 buckets is as fast as a copy.
const ITEMS_PER_THREAD: u32 = 16;
/// Of wide elements, a thread loads fewer.
const THREAD_WORDS: u32 = 32;
/// Where workgroup memory can't hold every bucket, it holds this many of those that a sample of the keys falls in.
const CACHED_BUCKETS: u32 = 512;

/// A workgroup that packs the other counts fills one of the H100's processors.
const PACKING_THREADS: u32 = 1024;
/// Each adds all of its counts to the output, so there are few.
const PACKING_SHARES: u32 = 256;
/// With narrower counters, most adds would wrap one around.
const MOST_COUNTERS_PER_WORD: u32 = 8;
/// Packing gains nothing with fewer keys than this for each bucket, or with a counter for fewer than one bucket in so many.
const KEYS_PER_PACKED_BUCKET: u32 = 16;
const BUCKETS_PER_COUNTER: u32 = 4;

pub fn design(kernel: &Kernel, range: Range, policy: Policy) -> Design {
    let mut buffers = bindings::sources(kernel);
    buffers.push(Buffer::written(Role::OUTPUT, &kernel.result(), buckets(kernel, range, policy)));
    let portable = variant(kernel, range, kernel.hints.workgroup.unwrap_or(PORTABLE_THREADS), policy);
    let variants = match packing(kernel, range, policy) {
        Some(packing) => {
            let max_capacity = KEYS_PER_PACKED_BUCKET * range.buckets;
            vec![Variant { is_short: true, max_capacity, ..portable.clone() }, packing, portable]
        }
        None => vec![portable],
    };
    Design { buffers, variants }
}

fn all_fit(range: Range) -> bool {
    range.buckets <= workgroup_words(PORTABLE_THREADS)
}

fn variant(kernel: &Kernel, range: Range, threads: u32, policy: Policy) -> Variant {
    let words = kernel.source.element.words();
    let items = items_per_thread(kernel, words, THREAD_WORDS.min(ITEMS_PER_THREAD * words));
    // A word has a bit for each key that is cached.
    let items_per_thread = if all_fit(range) { items } else { items.min(u32::BITS) };
    let tile = Tile { items_per_thread, ..Tile::of_one_item_each(threads) };
    let mut variant = Variant::new(kernel, Strategy::Shared, tile);
    variant.choose(&["kernel/histogram"]);
    variant.use_keys(range.key, Some(range), false);
    variant.switch(&[
        ("HAS_WEIGHTS", kernel.source.weight.is_some()),
        ("FLOAT_WEIGHTS", kernel.result().scalars().any(Scalar::is_float)),
        ("PACKS", false),
    ]);
    variant.set(&[("PACKED_WORDS", 1), ("COUNTERS_PER_WORD", 2)]);
    variant.set(&[("LOCAL_BUCKETS", if all_fit(range) { range.buckets } else { CACHED_BUCKETS })]);
    let passes = [("clear", bucket_groups(kernel, range, tile, policy)), ("count", variant.use_shares(policy))];
    variant.passes = passes.map(|(template, groups)| Pass::new(kernel, template, groups)).into();
    variant
}

/// Returns the form with several counters in a word of workgroup memory, if that gains.
fn packing(kernel: &Kernel, range: Range, policy: Policy) -> Option<Variant> {
    let (hints, words) = (kernel.hints, workgroup_words(PACKING_THREADS) - 2 * CACHED_BUCKETS);
    let counters = range.buckets.div_ceil(words).clamp(2, MOST_COUNTERS_PER_WORD);
    let gains = !all_fit(range)
        && range.buckets <= BUCKETS_PER_COUNTER * counters * words
        && hints.capacity.is_none_or(|it| it > KEYS_PER_PACKED_BUCKET * range.buckets);
    if !gains || kernel.source.weight.is_some() || hints.workgroup.or(hints.items).is_some() {
        return None;
    }
    let policy = Policy { max_shares: policy.max_shares.min(PACKING_SHARES), ..policy };
    let mut variant = variant(kernel, range, PACKING_THREADS, policy);
    variant.switch(&[("PACKS", true)]);
    variant.set(&[("PACKED_WORDS", words), ("COUNTERS_PER_WORD", counters)]);
    Some(Variant { is_large: true, vendor: Some("nvidia"), ..variant })
}
