//! Plans sorts. What fits a window is sorted there, a few windows are merged, and the rest goes digit by digit.

use super::Design;
use super::sort_passes::{Steps, sorted_roles};
use super::sort_shapes::{self, Ranking, Shape, has_keys_alone};
use super::window::{self, has_parts};
use crate::check::{Kernel, Sort, Strategy};
use crate::plan::bindings::{self, Buffer};
use crate::plan::layers::{bucket_groups, buckets};
use crate::plan::{Count, Pass, Policy, Role, Size, Tile, Variant, Within, params};

/// Offsets may have no long part, and then this many workgroups are quick to find that out.
const MAX_SCATTERS: u32 = 1024;

/// The work of merging grows with the square of the length. Past this, digits are faster.
const LONGEST_MERGED: u32 = 96 << 10;

/// A thread polls this many earlier tiles at once.
const WINDOW: u32 = 4;

/// Scratch has a header for flags, and in a single-pass sort first a ticket for each step.
const TICKET_WORDS: u32 = 64;
const HEADER_WORDS: u32 = TICKET_WORDS + 32;

pub fn design(kernel: &Kernel, sort: &Sort, policy: Policy) -> Design {
    let values = kernel.source.values.as_ref().map(|values| &values.element);
    let [keys_role, values_role] = sorted_roles(kernel);
    let sorted =
        [Some((keys_role, &kernel.subject(), Role::SPARE)), values.map(|it| (values_role, it, Role::SPARE_VALUES))]
            .map(|it| it.map(|(role, element, spare)| Buffer::read(role, element, Count::LEN).swapping_with(spare)));
    let mut buffers = bindings::sources(kernel);
    if kernel.source.map.is_some() {
        buffers.extend(sorted.into_iter().flatten());
    } else {
        buffers.retain(|buffer| ![keys_role, values_role].contains(&buffer.role));
        buffers.splice(..0, sorted.into_iter().flatten());
    }
    if let Some(range) = kernel.range().filter(|_| kernel.sink.starts) {
        let starts = Count { plus: 1, ..buckets(kernel, range, policy) };
        buffers.push(Buffer::words(
            Role::STARTS,
            if policy.is_adjustable { starts } else { Count::exactly(range.buckets + 1) },
        ));
    }
    let optional = [values.map(|_| Role::SPARE_VALUES), kernel.parts.offsets.then_some(Role::MARKS)];
    buffers.extend([Role::SCRATCH, Role::SPARE].into_iter().chain(optional.into_iter().flatten()).map(Buffer::scratch));
    let (planner, shapes) = (Planner { kernel, sort, policy }, sort_shapes::all(kernel, sort, policy));
    Design { buffers, variants: shapes.into_iter().map(|shape| planner.variant(shape)).collect() }
}

#[derive(Clone, Copy)]
struct Planner<'a> {
    kernel: &'a Kernel,
    sort: &'a Sort,
    policy: Policy,
}

impl Planner<'_> {
    fn use_ranking(self, variant: &mut Variant, shape: Shape) {
        let Self { kernel, sort, policy } = self;
        let alike = if shape.strategy == Strategy::Wave { "sort/alike_wave" } else { "sort/alike_shared" };
        match shape.ranking {
            Ranking::Sure => variant.choose(&["sort/sure"]),
            Ranking::Atomic => variant.choose(&["sort/atomic", "sort/teams", alike]),
            Ranking::Rounds => variant.choose(&["sort/rounds", "sort/teams", alike]),
        }
        variant.set(&[
            ("DIGIT_BITS", shape.digit_bits),
            ("FIRST_TEAM_ROW", shape.first_team_row()),
            ("HISTOGRAM_ROWS", shape.histogram_rows()),
            ("SPLIT_BITS", shape.split_bits()),
            ("SPLIT_ITEMS", shape.split_items()),
            ("SPLIT_TEAMS", shape.split_teams()),
            ("STAGED_WORDS", shape.staged_words(shape.split_bits())),
        ]);
        let [first, end] = sort.bits();
        let is_uneven = params::limit(kernel, policy).is_some() || (end - first) % shape.digit_bits != 0;
        variant.switch(&[
            ("KEYS_ALONE", has_keys_alone(kernel, sort)),
            ("HAS_SHORT_DIGIT", kernel.range().is_none() && is_uneven),
            ("LOOKS_BACK", shape.looks_back),
            ("RANKS_ATOMICALLY", shape.ranking != Ranking::Sure),
            ("FORCES_FALLBACK", policy.forces_fallback),
        ]);
    }

    fn variant(self, shape: Shape) -> Variant {
        let (Self { kernel, sort, policy }, Shape { strategy, room, tile, digit_bits, .. }) = (self, shape);
        let (window, [first, end], limit) = (room.window(sort, 0), sort.bits(), params::limit(kernel, policy));
        let steps = (end - first).div_ceil(digit_bits);
        let mut variant = window::variant(kernel, sort, (strategy, room), [tile, window], policy);
        variant.is_lean = shape.is_lean;
        (variant.is_short, variant.max_capacity) =
            (shape.max_capacity.is_some(), shape.max_capacity.unwrap_or(u32::MAX));
        variant.choose(&["sort/short", if has_parts(kernel) { "sort/long_parts" } else { "sort/whole" }]);
        self.use_ranking(&mut variant, shape);
        variant.set(&[("STEPS", steps), ("HEADER_WORDS", HEADER_WORDS)]);
        let longest_short = self.add_short_passes(&mut variant, window);
        let long = Steps { kernel, steps, digit_bits, limit, longest_short };
        let (shares, radix) = (variant.use_shares(policy), 1 << digit_bits);
        if shape.looks_back {
            variant.choose(&["sort/onesweep", "sort/sweep"]);
            variant.set(&[("TICKET_WORDS", TICKET_WORDS)]);
            variant.use_polling(WINDOW, policy);
            variant.passes.extend(long.onesweep(shares, tile.count()));
            variant.scratch =
                vec![Size { base: (HEADER_WORDS + 2 * steps * radix) * 4, each: 2 * radix * 4, count: tile.count() }];
        } else {
            variant.choose(&["sort/multipass", "sort/step"]);
            let scatters = Count { max: if kernel.parts.offsets { MAX_SCATTERS } else { u32::MAX }, ..tile.count() };
            variant.set(&[("MAX_SCATTERS", scatters.max)]);
            variant.passes.extend(long.multipass(shares, tile.count(), scatters));
            // A tile has a row of counts as a share, and one for each piece.
            let rows = if has_parts(kernel) { 3 } else { 2 };
            variant.scratch =
                vec![Size { base: (radix + HEADER_WORDS) * 4, each: rows * radix * 4, count: tile.count() }];
        }
        if let Some(range) = kernel.range().filter(|_| kernel.sink.starts) {
            variant.choose(&["sink/starts"]);
            variant.passes.push(Pass::new(kernel, "find_starts", bucket_groups(kernel, range, tile, policy)));
        }
        let strides =
            [sort.key.bytes()].into_iter().chain(kernel.source.values.as_ref().map(|values| values.element.stride));
        variant.scratch.extend(strides.map(|each| Size { base: 0, each, count: Count { min: 1, ..Count::LEN } }));
        variant.scratch.extend(kernel.parts.offsets.then_some(Size { base: 4, each: 4, count: tile.count() }));
        variant
    }

    /// Adds the passes that compare keys, and returns the greatest length that needs no others.
    fn add_short_passes(self, variant: &mut Variant, window: Tile) -> u32 {
        let Self { kernel, policy, .. } = self;
        let last = Pass { swaps: true, ..Pass::new(kernel, "short", window.count()) };
        if has_parts(kernel) {
            let tiles = Count::one_per(window.len() * window.threads);
            variant.passes.extend(kernel.parts.offsets.then(|| Pass::new(kernel, "locate", tiles)));
            variant.passes.push(last);
            return window.len();
        } else if kernel.suits_version_1() && !policy.is_adjustable {
            // There, a pass has no greatest length. So this one also runs for long buffers, and ends at once.
            variant.switch(&[("TAKES_ONE_WINDOW", true)]);
            variant.passes.push(Pass { groups: Count { max: 1, ..last.groups }, ..last });
            return window.len();
        }
        let longest = policy.max_runs.min(LONGEST_MERGED / window.len()) * window.len();
        let up_to = |max| vec![Within { param: "len", min: 1, max }];
        let of_runs = |pass| Pass { when: vec![Within { param: "len", min: window.len() + 1, max: longest }], ..pass };
        variant.passes.push(Pass { when: up_to(window.len()), ..last.clone() });
        if longest > window.len() {
            let merge = Pass { swaps: true, ..Pass::new(kernel, "merge", window::merging_groups(window)) };
            variant.passes.extend([Pass { swaps: false, ..last }, merge].map(of_runs));
        }
        longest
    }
}
