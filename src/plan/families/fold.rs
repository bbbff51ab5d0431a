//! Plans scans and reductions.

use super::fold_tile::{LoadAlgorithm, Shape, Tiler, WIDEST_PORTABLE_CARRY};
use super::staging::{end_slots, works_in_stripes};
use super::tiers::{self, Tier};
use super::{Design, columns, strategies};
use crate::check::{Algorithm, Fold, FoldKind, Kernel, Strategy};
use crate::plan::bindings::{self, Buffer};
use crate::plan::layers::{PORTABLE_THREADS, totals_per_thread};
use crate::plan::{Count, MAX_BUFFER_BYTES, MAX_GRID, Pass, Policy, Role, Size, Tile, Variant, Within};

/// A thread looks at this many parts at once, to find the empty ones.
const PARTS_PER_THREAD: u32 = 8;
/// A thread marks the offsets in this many spans of 32 elements.
const SPANS_PER_THREAD: u32 = 4;

/// A look-back holds several carries at once. With more words in each, that spills on Adreno and Apple.
const WIDEST_PORTABLE_LOOK_BACK: u32 = 8;

/// More single words than these fill a thread's registers.
const MOST_UNCROWDED_ITEMS: u32 = 48;

pub fn design(kernel: &Kernel, fold: &Fold, policy: Policy) -> Design {
    let is_reduction = fold.kind == FoldKind::Reduce;
    let algorithm = kernel.hints.algorithm.unwrap_or(match is_reduction {
        false if !kernel.sink.in_place && !kernel.parts.columns => Algorithm::Lookback,
        // `strategy shared` is how a reduction is made to suit APIs that allow no waiting.
        true if kernel.parts.keys.is_some() && kernel.hints.strategy != Some(Strategy::Shared) => Algorithm::Lookback,
        _ => Algorithm::Multipass,
    });
    let (parts, is_single) = (bindings::parts(kernel), kernel.reduces_whole());
    let mut output = Buffer::written(Role::OUTPUT, &kernel.result(), if is_reduction { parts } else { Count::LEN });
    output.is_indexed = is_single && (policy.is_adjustable || !kernel.suits_version_1());
    let keeps_init = fold.has_init_buffer() && (is_single || kernel.sink.total);
    let mut buffers = bindings::sources(kernel);
    buffers.extend((!kernel.sink.in_place).then_some(output));
    buffers.extend(kernel.sink.total.then(|| Buffer::written(Role::TOTAL, &fold.element, parts).indexed()));
    if let Some(keys) = kernel.parts.keys.as_ref().filter(|_| is_reduction) {
        buffers.push(Buffer::written(Role::KEYS_OUT, &keys.element, parts));
        buffers.extend(bindings::counts(kernel));
    }
    buffers.push(Buffer::scratch(Role::SCRATCH));
    buffers.extend(kernel.parts.offsets.then(|| Buffer::scratch(Role::MARKS)));
    buffers.extend((algorithm == Algorithm::HillisSteele).then(|| Buffer::scratch(Role::SPARE)));
    buffers.extend(keeps_init.then(|| Buffer::scratch(Role::KEPT_INIT)));

    // Wave operations would group the operands by the wave's width, and the others have no use for them.
    let has_choice = !fold.deterministic && algorithm != Algorithm::HillisSteele && !kernel.parts.columns;
    let strategies = if has_choice { strategies(kernel) } else { vec![Strategy::Shared] };
    let planner = Planner {
        kernel,
        fold,
        policy,
        keeps_init,
        carry_words: fold.accumulator().words() + u32::from(kernel.parts.restart()),
    };
    let tiered = |strategy| tiers::variants(kernel, strategy, |tier| planner.variant(algorithm, strategy, tier));
    Design { buffers, variants: strategies.into_iter().flat_map(tiered).collect() }
}

/// Adds what scans and reductions of every scope tell their templates.
pub fn use_operator(variant: &mut Variant, kernel: &Kernel, fold: &Fold) {
    variant.choose(&[if kernel.parts.restart() { "carry/restarting" } else { "carry/plain" }]);
    variant.switch(&[
        ("EXCLUSIVE", fold.kind == FoldKind::Exclusive),
        ("REDUCES", fold.kind == FoldKind::Reduce),
        ("NUMBERED_PARTS", kernel.parts.are_numbered()),
        ("MARKS_ENDS", kernel.reduces_parts()),
        ("HAS_INIT", fold.init.is_some()),
        ("INIT_BUFFER", fold.has_init_buffer()),
        ("HAS_TOTAL", kernel.sink.total),
    ]);
}

struct Planner<'a> {
    kernel: &'a Kernel,
    fold: &'a Fold,
    policy: Policy,
    /// `init` may be in a buffer that the kernel writes, which no pass can also bind for reading.
    keeps_init: bool,
    /// A carry is a value, and whether a part has restarted.
    carry_words: u32,
}

impl Planner<'_> {
    /// Returns the algorithm that takes the place of the statement's in a tier, if the kernel has that tier.
    fn algorithm_in(&self, tier: Tier, algorithm: Algorithm, strategy: Strategy) -> Option<Algorithm> {
        let Self { kernel, fold, carry_words, .. } = *self;
        let is_free = kernel.hints.algorithm.is_none() && !fold.deterministic;
        match tier {
            // A deterministic kernel's bits mustn't depend on its capacity.
            Tier::Short if fold.deterministic => None,
            Tier::Short if kernel.reduces_whole() && strategy == Strategy::Wave => Some(Algorithm::Lookback),
            Tier::Short => Some(algorithm).filter(|&it| it == Algorithm::Lookback),
            Tier::Portable if is_free && carry_words > WIDEST_PORTABLE_LOOK_BACK => Some(Algorithm::Multipass),
            _ => Some(algorithm),
        }
    }

    fn variant(&self, algorithm: Algorithm, strategy: Strategy, tier: Tier) -> Option<Variant> {
        let algorithm = self.algorithm_in(tier, algorithm, strategy)?;
        let Self { kernel, fold, policy, carry_words, keeps_init } = *self;
        let tiler = Tiler { kernel, fold, strategy, tier, carry_words, policy };
        let shape = match algorithm {
            Algorithm::HillisSteele => Shape {
                tile: Tile::of_one_item_each(kernel.hints.workgroup.unwrap_or(PORTABLE_THREADS)),
                load: LoadAlgorithm::Direct,
            },
            _ if kernel.parts.columns => {
                Shape { tile: columns::tile(kernel, fold, carry_words, policy), load: LoadAlgorithm::Direct }
            }
            _ => tiler.shape(algorithm == Algorithm::Lookback),
        };
        let mut variant = Variant::new(kernel, strategy, shape.tile);
        // The others would spill.
        variant.vendor = (tier == Tier::Short && carry_words > WIDEST_PORTABLE_CARRY).then_some("nvidia");
        use_operator(&mut variant, kernel, fold);
        variant.choose(&["source/single", if kernel.parts.keys.is_some() { "parts/keys" } else { "parts/flags" }]);
        variant.switch(&[("KEEPS_INIT", keeps_init && !kernel.parts.offsets)]);
        variant.set(&[("PARTS_PER_THREAD", PARTS_PER_THREAD), ("SPANS_PER_THREAD", SPANS_PER_THREAD)]);
        // Loads past the end can give the identity only if they are of whole words that no map sees.
        variant.switch(&[("FILLED", kernel.source.map.is_none() && kernel.source.element.stride.is_multiple_of(4))]);
        variant.use_workgroup_scan(carry_words);
        variant.switch(&[("UNSTAGED", tiler.is_unstaged())]);
        variant.use_shares(policy);
        if algorithm != Algorithm::HillisSteele && !kernel.parts.columns {
            self.use_tiles(&mut variant, shape.load);
        }
        match algorithm {
            _ if kernel.parts.columns => columns::add_passes(&mut variant, kernel, fold, carry_words, policy),
            _ if fold.kind == FoldKind::Reduce && kernel.parts.are_numbered() => self.numbered_parts(&mut variant),
            Algorithm::Lookback => self.single_pass(&mut variant, tier),
            Algorithm::Multipass => self.multipass(&mut variant),
            Algorithm::Blelloch => self.blelloch(&mut variant),
            Algorithm::HillisSteele => self.hillis_steele(&mut variant),
        }
        self.add_ends(&mut variant);
        Some(variant)
    }

    /// Adds the passes that mark offsets, keep `init`, and give results that no element leads to.
    fn add_ends(&self, variant: &mut Variant) {
        let (Kernel { parts: cut, sink, .. }, parts) = (self.kernel, bindings::parts(self.kernel));
        let when_empty = Within { param: "len", min: 0, max: 0 };
        if cut.offsets {
            let groups = Count { max: MAX_GRID, ..Count::one_per(u32::BITS * SPANS_PER_THREAD * variant.tile.threads) };
            variant.passes.insert(0, self.pass("mark", groups));
            variant.scratch.push(Size { base: 16, each: 8, count: Count::one_per(u32::BITS) });
        }
        if self.keeps_init {
            let shares = Count { min: 1, ..variant.use_shares(self.policy) };
            // The pass for the shares' totals does the same, whenever it runs.
            let when = Vec::from_iter((variant.passes[0].template == "totals").then_some(when_empty));
            let groups = if cut.offsets { self.groups_for_parts(variant) } else { shares };
            variant.passes.insert(0, Pass { when, ..self.pass("keep_init", groups) });
            // No part has fewer than one element, unless offsets say so.
            let count = Count { min: 1, ..if cut.columns { Count::LEN } else { parts } };
            variant.scratch.push(Size { base: 0, each: self.fold.element.stride, count });
        }
        if sink.total && cut.offsets {
            let groups = self.groups_for_parts(variant);
            variant.passes.push(self.pass("empty_parts", groups));
        } else if sink.total && !cut.are_numbered() {
            variant.passes.push(Pass { when: vec![when_empty], ..self.pass("empty_total", Count::ONE) });
        } else if cut.keys.is_some() && self.fold.kind == FoldKind::Reduce {
            variant.choose(&["sink/runs"]);
            variant.use_counts(self.kernel);
            variant.passes.push(Pass { when: vec![when_empty], ..self.pass("no_runs", Count::ONE) });
        }
        if cut.offsets {
            variant
                .passes
                .iter_mut()
                .for_each(|pass| pass.when = vec![Within { param: "parts", min: 1, max: u32::MAX }]);
        }
    }

    fn groups_for_parts(&self, variant: &mut Variant) -> Count {
        let max = variant.use_shares(self.policy).max;
        Count { of: "parts", max, ..Count::one_per(variant.tile.threads * PARTS_PER_THREAD) }
    }

    fn use_tiles(&self, variant: &mut Variant, load: LoadAlgorithm) {
        let [maps_stripes, finishes_stripes] = works_in_stripes(self.kernel);
        variant.choose(match load {
            LoadAlgorithm::Direct => &["tile/load_direct", "tile/map_blocks"],
            LoadAlgorithm::Striped { .. } if maps_stripes => &["tile/map_stripes"],
            LoadAlgorithm::Striped { .. } => &["tile/load_striped", "tile/map_blocks"],
            LoadAlgorithm::Transposed => &["tile/transpose", "tile/map_blocks"],
        });
        variant.choose(match load {
            _ if self.fold.kind == FoldKind::Reduce => &[],
            LoadAlgorithm::Direct if self.kernel.parts.offsets => &["tile/finish_direct"],
            LoadAlgorithm::Direct => &["sink/every_result", "tile/store_direct"],
            LoadAlgorithm::Striped { .. } if finishes_stripes => &["tile/finish_stripes"],
            LoadAlgorithm::Striped { .. } => &["sink/every_result", "tile/store_striped"],
            LoadAlgorithm::Transposed => &["sink/every_result"],
        });
        variant.choose(&[if self.fold.kind == FoldKind::Reduce { "tile/part_ends" } else { "tile/finish" }]);
        if let LoadAlgorithm::Striped { slice } = load {
            let slice_of = |stride: u32| slice.min(variant.tile.items_per_thread * stride / 4);
            let [input, output] = [self.kernel.source.element.stride, self.kernel.result().stride].map(slice_of);
            variant.set(&[("INPUT_SLICE", input), ("OUTPUT_SLICE", output)]);
        }
        variant.set(&[("END_SLOTS", end_slots(self.kernel, self.carry_words))]);
    }

    fn single_pass(&self, variant: &mut Variant, tier: Tier) {
        let is_single = self.kernel.reduces_whole();
        // A reduction's result is written even when there are no elements.
        variant.use_tile_states(self.kernel, self.carry_words, u32::from(is_single));
        // A deterministic scan's chain takes tiles at a fixed rate, so it polls further back.
        let window = if self.fold.deterministic { 128 } else { 32 };
        variant.use_polling(variant.tile.active_threads.min(window), self.policy);
        if self.fold.deterministic {
            variant.choose(&["kernel/ordered"]);
        } else {
            let commutes = self.fold.commutes() && !self.kernel.parts.restart();
            let items = variant.tile.items_per_thread * variant.tile.rounds;
            let recount_batch = match self.carry_words {
                1 if items > MOST_UNCROWDED_ITEMS => 2,
                1 | 2 => 4,
                _ => 1,
            };
            variant.use_look_back(tier == Tier::Short, commutes, recount_batch, self.policy);
            variant.choose(&[if is_single { "kernel/short_reduce" } else { "kernel/single_pass" }]);
        }
    }

    fn multipass(&self, variant: &mut Variant) {
        let shares = variant.use_shares(self.policy);
        variant.choose(&["kernel/reduce", "kernel/multipass"]);
        variant.scratch = vec![self.carries(Count { min: 1, ..shares })];
        variant.passes = vec![self.pass("totals", shares)];
        if self.kernel.reduces_whole() {
            variant.passes.push(self.pass("finish", Count::ONE));
        } else {
            variant.passes.extend([self.pass("offsets", Count { max: 1, ..shares }), self.pass("apply", shares)]);
        }
    }

    fn numbered_parts(&self, variant: &mut Variant) {
        let shares = variant.use_shares(self.policy);
        let seams = if self.kernel.parts.offsets { self.groups_for_parts(variant) } else { Count { max: 1, ..shares } };
        variant.choose(&["kernel/parts"]);
        // Each share has a total and a head.
        variant.scratch = vec![Size { base: 0, each: 2 * self.carry_words * 4, count: Count { min: 1, ..shares } }];
        variant.passes = vec![self.pass("parts", shares), self.pass("seams", seams)];
    }

    fn blelloch(&self, variant: &mut Variant) {
        let tiles = variant.tile.count();
        // A span is the elements under one total, at each level that can have two.
        let node = variant.tile.active_threads * totals_per_thread(self.carry_words);
        let spans = std::iter::successors(Some(variant.tile.len()), |span| span.checked_mul(node));
        let spans: Vec<_> = spans.take_while(|&span| span < self.max_len()).collect();
        let level = |template, step: usize, min_len| {
            let groups = spans.get(step + 1).map_or(Count { max: 1, ..Count::LEN }, |&span| Count::one_per(span));
            Pass { step: step as u32, min_len, ..self.pass(template, groups) }
        };
        let up = (1..spans.len()).map(|above| level("up", above - 1, spans[above] + 1));
        let down = (0..spans.len()).rev().map(|step| level("down", step, if step == 0 { 0 } else { spans[step] + 1 }));
        variant.choose(&["kernel/blelloch"]);
        variant.passes =
            [self.pass("leaves", tiles)].into_iter().chain(up).chain(down).chain([self.pass("apply", tiles)]).collect();
        // Each level is at most half of the one below, rounded up.
        let carry = self.carry_words * 4;
        variant.scratch = vec![Size { base: carry * spans.len() as u32, each: 2 * carry, count: tiles }];
    }

    fn hillis_steele(&self, variant: &mut Variant) {
        let tiles = variant.tile.count();
        let steps = (0..u32::BITS).take_while(|step| 1 << step < self.max_len());
        let steps = steps.map(|step| Pass { step, min_len: (1 << step) + 1, ..self.pass("extend", tiles) });
        variant.choose(&["kernel/hillis_steele"]);
        variant.passes =
            [self.pass("start", tiles)].into_iter().chain(steps).chain([self.pass("finish", tiles)]).collect();
        variant.scratch = vec![self.carries(Count { min: 1, ..Count::LEN }); 2];
    }

    fn pass(&self, template: &'static str, groups: Count) -> Pass {
        Pass::new(self.kernel, template, groups)
    }

    fn carries(&self, count: Count) -> Size {
        Size { base: 0, each: self.carry_words * 4, count }
    }

    fn max_len(&self) -> u32 {
        MAX_BUFFER_BYTES / self.kernel.source.element.stride
    }
}
