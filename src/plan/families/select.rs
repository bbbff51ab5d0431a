//! Plans selections.

use super::{Design, strategies};
use crate::check::Kernel;
use crate::plan::bindings::{self, Buffer};
use crate::plan::layers::{COMMON_WAVE, PORTABLE_THREADS};
use crate::plan::{Count, Policy, Role, Tile, Variant};

/// With this many words in each thread, a selection of `u32`s runs at 0.91 of a copy.
const THREAD_WORDS: u32 = 48;
/// FXC is quicker with these, and Unity's form is no slower.
const UNITY_WORDS: u32 = 32;

pub fn design(kernel: &Kernel, policy: Policy) -> Design {
    let (element, values) = (&kernel.source.element, kernel.source.values.as_ref().map(|values| &values.element));
    let mut buffers = bindings::sources(kernel);
    buffers.push(Buffer::written(Role::OUTPUT, element, Count::LEN));
    buffers.extend(values.map(|values| Buffer::written(Role::VALUES_OUT, values, Count::LEN)));
    buffers.extend([Buffer::words(Role::COUNT, 1), Buffer::scratch(Role::SCRATCH)]);

    let whole = Tile::of_one_item_each(kernel.hints.workgroup.unwrap_or(PORTABLE_THREADS));
    let words = if policy.is_for_unity { UNITY_WORDS } else { THREAD_WORDS };
    let widest = values.map_or(0, |values| values.words()).max(element.words());
    let (active_threads, items_per_thread) = (whole.threads - whole.threads % whole.lanes(), (words / widest).max(2));
    let variant = |strategy| {
        let mut variant = Variant::new(kernel, strategy, Tile { active_threads, items_per_thread, ..whole });
        variant.choose(&["carry/counts", "source/candidates", "kernel/select"]);
        variant.use_workgroup_scan(1);
        // The count is written even when there are no elements.
        variant.use_tile_states(kernel, 1, 1);
        variant.use_polling(whole.threads.min(COMMON_WAVE), policy);
        variant.use_look_back();
        variant
    };
    Design { buffers, variants: strategies(kernel).into_iter().map(variant).collect() }
}
