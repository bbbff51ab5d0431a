//! One form of a kernel: its passes, and what its shader is made of.

use std::collections::BTreeMap;

use super::{Count, MAX_GRID, Role, Size};
use crate::check::{Kernel, Parts, Strategy};

#[derive(Clone, Debug)]
pub struct Variant {
    pub strategy: Strategy,
    /// A large variant takes more threads or workgroup memory than every device has.
    pub is_large: bool,
    /// A lean variant stands in for the large one before it, on a device with less workgroup memory.
    pub is_lean: bool,
    /// Only a host that knows the device to be this vendor's should choose it.
    pub vendor: Option<&'static str>,
    pub max_capacity: u32,
    /// A short variant gets through few elements quickly, with small tiles and few dispatches.
    pub is_short: bool,
    pub tile: Tile,
    /// These are in order of binding.
    pub scratch: Vec<Size>,
    pub passes: Vec<Pass>,
    /// These are its algorithm, and its choice wherever several templates provide a name. They bring in the rest.
    pub templates: Vec<&'static str>,
    pub constants: BTreeMap<&'static str, Constant>,
}

/// A workgroup holds a tile of elements in registers at one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tile {
    pub threads: u32,
    /// Only the first threads hold elements, if workgroup memory has no room for all.
    pub active_threads: u32,
    pub items_per_thread: u32,
    /// Each thread holds its items this many times over.
    pub rounds: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Number(u32),
    Switch(bool),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pass {
    /// The templates give the pass's function this name.
    pub template: &'static str,
    pub entry_point: String,
    pub groups: Count,
    /// This parameter tells apart the passes that have one entry point.
    pub step: u32,
    /// At shorter lengths, the pass is skipped.
    pub min_len: u32,
    /// In a pass that swaps, each binding that has a partner gets the partner's buffer.
    pub swaps: bool,
    /// The binding of the first role gets the buffer of the second, whether or not the pass swaps.
    pub borrows: Option<(Role, Role)>,
    /// Unless all of these hold, the pass is skipped.
    pub when: Vec<Within>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Within {
    pub param: &'static str,
    pub min: u32,
    pub max: u32,
}

impl Tile {
    pub fn of_one_item_each(threads: u32) -> Self {
        Self { threads, active_threads: threads, items_per_thread: 1, rounds: 1 }
    }

    pub fn round_len(self) -> u32 {
        self.active_threads * self.items_per_thread
    }

    pub fn len(self) -> u32 {
        self.round_len() * self.rounds
    }

    pub fn count(self) -> Count {
        Count::one_per(self.len())
    }

    /// In a sort or a selection, the elements of this many threads lie side by side. Each has a bit in a word.
    pub fn lanes(self) -> u32 {
        self.active_threads.min(u32::BITS)
    }
}

impl Variant {
    /// It starts with what the kernel's source and parts need, which is the same in every family.
    pub fn new(kernel: &Kernel, strategy: Strategy, tile: Tile) -> Self {
        let (scratch, passes, templates, constants) = Default::default();
        let mut variant = Self {
            strategy,
            is_large: false,
            is_lean: false,
            vendor: None,
            max_capacity: u32::MAX,
            is_short: false,
            tile,
            scratch,
            passes,
            templates,
            constants,
        };
        variant.choose(&[if strategy == Strategy::Wave { "group/thread_wave" } else { "group/thread_shared" }]);
        variant.choose(&[match kernel.parts {
            Parts { rows: true, .. } => "parts/rows",
            Parts { columns: true, .. } => "parts/columns",
            Parts { offsets: true, .. } if kernel.fold().is_some() => "parts/offsets",
            _ => "parts/one_row",
        }]);
        variant.set(&[
            ("THREADS", tile.threads),
            ("ACTIVE_THREADS", tile.active_threads),
            ("ITEMS_PER_THREAD", tile.items_per_thread),
            ("ROUNDS", tile.rounds),
            ("ROUND_LEN", tile.round_len()),
            ("TILE_LEN", tile.len()),
            ("LANES", tile.lanes()),
            ("MIN_TILES", 0),
            ("MAX_GRID", MAX_GRID),
        ]);
        let values = kernel.source.values.as_ref();
        variant.switch(&[
            ("REVERSE", kernel.source.reverse),
            ("HAS_VALUES", values.is_some()),
            ("WITH_INDEX", values.is_some_and(|values| values.is_index)),
            ("SEGMENTED", kernel.parts.are_flagged()),
            ("OFFSETS", kernel.parts.offsets),
            ("SATURATES", kernel.counter().is_some()),
            ("ROWS", kernel.parts.rows),
            ("HAS_MAP", kernel.source.map.is_some()),
            ("HAS_FINISH", kernel.sink.finish.is_some()),
            ("IN_PLACE", kernel.sink.in_place),
        ]);
        variant.use_waves();
        variant
    }

    /// Drops the passes that only longer runs need.
    pub(super) fn limit_to(&mut self, capacity: u32) {
        let is_needed = |pass: &Pass| pass.when.iter().all(|it| it.param != "len" || it.min <= capacity);
        self.passes.retain(|pass| pass.min_len <= capacity && is_needed(pass));
        self.max_capacity = self.max_capacity.min(capacity);
    }

    pub fn choose(&mut self, templates: &[&'static str]) {
        self.templates.extend(templates);
    }

    pub fn set(&mut self, numbers: &[(&'static str, u32)]) {
        self.constants.extend(numbers.iter().map(|&(name, number)| (name, Constant::Number(number))));
    }

    pub fn switch(&mut self, switches: &[(&'static str, bool)]) {
        self.constants.extend(switches.iter().map(|&(name, is_on)| (name, Constant::Switch(is_on))));
    }

    pub fn number(&self, name: &str) -> Option<u32> {
        let Some(&Constant::Number(number)) = self.constants.get(name) else { return None };
        Some(number)
    }

    pub fn label(&self) -> String {
        use crate::check::Choice;
        let words = [
            Some(self.strategy.word()),
            self.is_large.then_some("large"),
            self.is_lean.then_some("lean"),
            self.is_short.then_some("short"),
            self.vendor,
        ];
        Vec::from_iter(words.into_iter().flatten()).join("_")
    }

    /// Returns the first pass of each entry point.
    pub fn entry_points(&self) -> impl Iterator<Item = &Pass> {
        let mut seen = std::collections::HashSet::new();
        self.passes.iter().filter(move |pass| seen.insert(pass.template))
    }
}

impl Pass {
    pub fn new(kernel: &Kernel, template: &'static str, groups: Count) -> Self {
        let entry_point =
            if template == "lookback" { kernel.name.clone() } else { format!("{}_{template}", kernel.name) };
        Self { template, entry_point, groups, step: 0, min_len: 0, swaps: false, borrows: None, when: Vec::new() }
    }
}
