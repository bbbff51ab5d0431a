//! Plans selections, and `unique`, which selects the first key of each run.

use super::tiers::{self, Tier};
use super::{Design, strategies};
use crate::check::{Kernel, Scalar, Type};
use crate::plan::bindings::{self, Buffer};
use crate::plan::layers::{COMMON_WAVE, PORTABLE_THREADS, items_per_thread, workgroup_words};
use crate::plan::{Count, Policy, Role, Tile, Variant};

/// With this many words in each thread, a selection of `u32`s runs at 0.91 of a copy.
const THREAD_WORDS: u32 = 48;
/// With `rest`, every element has a place to keep.
const PARTITION_WORDS: u32 = 40;
/// FXC is quicker with these, and Unity's form is no slower.
const UNITY_WORDS: u32 = 32;
/// `unique` also loads the key before each. With these, it runs at 0.7 of a copy.
const UNIQUE_WORDS: u32 = 40;
/// With `lengths`, its ballots are twice as large.
const LENGTHS_WORDS: u32 = 32;
/// With values or wide elements, more than these spill on an Apple M1.
const PORTABLE_WORDS: u32 = 32;
/// With more, `unique` spills on an Adreno 660.
const PORTABLE_UNIQUE_WORDS: u32 = 24;
const SHORT_WORDS: u32 = 16;

pub fn design(kernel: &Kernel, policy: Policy) -> Design {
    let (element, values) = (&kernel.source.element, kernel.source.values.as_ref().map(|values| &values.element));
    let mut buffers = bindings::sources(kernel);
    let (sink, result) = (&kernel.sink, &kernel.result());
    let outputs = [
        (Role::OUTPUT, Some(result)),
        (Role::VALUES_OUT, values),
        (Role::REST, Some(result).filter(|_| sink.rest)),
        (Role::VALUES_REST, values.filter(|_| sink.rest)),
    ];
    let room = |role: Role| if sink.needed { Count::value_of(role.param("len")) } else { Count::LEN };
    buffers.extend(outputs.into_iter().filter_map(|(role, element)| Some(Buffer::written(role, element?, room(role)))));
    buffers.extend(bindings::counts(kernel));
    let runs = [
        (Role::STARTS, sink.starts, Count { plus: 1, ..Count::LEN }),
        (Role::LENGTHS, sink.lengths, Count::LEN),
        (Role::INVERSE, sink.inverse, Count::LEN),
    ];
    buffers.extend(
        runs.into_iter().filter(|&(_, is_wanted, _)| is_wanted).map(|(role, _, count)| Buffer::words(role, count)),
    );
    buffers.push(Buffer::scratch(Role::SCRATCH));

    let whole = Tile::of_one_item_each(kernel.hints.workgroup.unwrap_or(PORTABLE_THREADS));
    let has_places =
        kernel.source.values.as_ref().is_some_and(|it| !it.is_index && it.element.ty == Type::Scalar(Scalar::U32));
    let carry_words = 1 + u32::from(sink.lengths);
    let widest = values.map_or(0, |values| values.words()).max(element.words()).max(kernel.subject().words());
    let active_threads = whole.threads - whole.threads % whole.lanes();
    // Each stripe has a ballot for every few threads, of two words or with `lengths` four, and a bit in every thread.
    let stripe_words = active_threads / whole.lanes() * 2 * carry_words + active_threads / 16 + 1;
    let fitting = (workgroup_words(whole.threads) - whole.threads * (2 + carry_words) - 128) / stripe_words;
    let tile = |tier| {
        let words = match kernel.run_keys() {
            _ if tier == Tier::Short => SHORT_WORDS,
            None if policy.is_for_unity => UNITY_WORDS,
            Some(_) if tier == Tier::Portable => PORTABLE_UNIQUE_WORDS,
            Some(_) if sink.lengths => LENGTHS_WORDS,
            _ if tier == Tier::Portable && (values.is_some() || widest > 1) => PORTABLE_WORDS,
            Some(_) => UNIQUE_WORDS,
            None if sink.rest => PARTITION_WORDS,
            None => THREAD_WORDS,
        };
        let most = if tier == Tier::Short { words / widest } else { u32::MAX };
        let hinted = items_per_thread(kernel, widest, words).min(most);
        Tile { active_threads, items_per_thread: hinted.min(fitting.max(words / widest)).max(2), ..whole }
    };
    let variant = |strategy, tier| {
        let mut variant = Variant::new(kernel, strategy, tile(tier));
        variant.choose(if sink.lengths { &["carry/run_starts"] } else { &["carry/counts", "carry/ballots"] });
        variant.choose(match kernel.run_keys() {
            Some(_) => &["source/runs", "sink/unique", "kernel/select"],
            None => &["source/candidates", "sink/selected", "kernel/select"],
        });
        variant.set(&[("KEY_WORDS", kernel.subject().words())]);
        variant.switch(&[("HAS_LENGTHS", sink.lengths), ("SCATTERS_INVERSE", sink.inverse && has_places)]);
        // Where runs are long, most threads have nothing to store.
        variant.switch(&[("SKIPS_BATCHES", kernel.run_keys().is_some() && !sink.inverse)]);
        variant.use_counts(kernel);
        variant.use_workgroup_scan(carry_words);
        // The count is written even when there are no elements.
        variant.use_tile_states(kernel, carry_words, 1);
        variant.use_polling(whole.threads.min(COMMON_WAVE), policy);
        variant.use_look_back(tier == Tier::Short, true, if tier == Tier::Short { 4 } else { 2 }, policy);
        variant
    };
    let tiered = |strategy| tiers::variants(kernel, strategy, |tier| Some(variant(strategy, tier)));
    Design { buffers, variants: strategies(kernel).into_iter().flat_map(tiered).collect() }
}
