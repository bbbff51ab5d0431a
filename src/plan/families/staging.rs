//! Finds the longest round of a scan or a reduction that can pass through workgroup memory.

use crate::check::{Element, Fold, FoldKind, Kernel, Strategy};
use crate::plan::layers::{COMMON_WAVE, slots, workgroup_words};

/// A reduction of parts gathers this many results at a time, if they fit in these words of workgroup memory.
/// It gathers twice as many by key, where a tile is twice as long, and of rows, whose results take less room.
const END_SLOTS: u32 = 256;
const END_WORDS: u32 = 1536;

/// Fewer threads come nowhere near filling a cache line with one access, so they don't use stripes.
const MIN_STRIPED_THREADS: u32 = 24;

/// Stripes should start on a 32-byte sector of memory.
pub const SECTOR_WORDS: u32 = 8;

/// As a slice, this leaves every block whole.
pub const UNSLICED: u32 = u32::MAX;

/// Says whether the map, and whether `finish`, runs where neighbouring threads have neighbouring elements. A function
/// that reads a table most likely does so at its element's index, and memory is fast only in that arrangement.
pub fn works_in_stripes(kernel: &Kernel) -> [bool; 2] {
    let [maps, finishes] = [&kernel.source.map, &kernel.sink.finish]
        .map(|it| it.as_ref().is_some_and(|it| it.function.tables().next().is_some()));
    // Only that way stores one element at a time, which can leave out those outside all parts.
    [maps, finishes || kernel.parts.offsets]
}

/// Returns how many results a reduction of parts stores in one turn.
pub fn end_slots(kernel: &Kernel, carry_words: u32) -> u32 {
    (END_WORDS / carry_words).min(END_SLOTS << u32::from(!kernel.parts.offsets))
}

#[derive(Clone, Copy)]
pub struct Round {
    pub items: u32,
    pub active_threads: u32,
    /// A thread stages at most this many words at a time.
    pub slice: u32,
}

impl Round {
    fn worth(&self) -> u32 {
        let aligned = if self.active_threads.is_multiple_of(SECTOR_WORDS) { 5 } else { 4 };
        // Stores of single sectors cost a long scan 15% of its speed, and those of two 4%.
        let coalesced = if self.slice == SECTOR_WORDS { 3 } else { 5 };
        self.items * self.active_threads.pow(2) * aligned * coalesced
    }
}

pub struct Staging {
    threads: u32,
    strategy: Strategy,
    carry_words: u32,
    value_words: u32,
    /// These are the words of workgroup memory that other things take, in all and for each thread.
    reserved: [u32; 2],
    /// The input, and a scan's output, each has a stride, and may be staged as values instead of words.
    ends: Vec<(u32, bool)>,
}

impl Staging {
    pub fn new(kernel: &Kernel, fold: &Fold, strategy: Strategy, threads: u32, carry_words: u32) -> Self {
        let value = fold.accumulator();
        // The look-back keeps three carries in WGSL's layout, or one and a window's flags. 16 words are for its tile and for rounding.
        let carry = Element::new(value.ty.clone(), false).words() + 8;
        let ended = u32::from(kernel.reduces_parts()) * end_slots(kernel, carry_words) * carry_words;
        let reserved = [16 + (3 * carry).max(carry + COMMON_WAVE) + ended, kernel.parts.are_flagged().into()];
        let ends = [kernel.source.element.stride, kernel.result().stride].into_iter().zip(works_in_stripes(kernel));
        let ends = ends.take(if fold.kind == FoldKind::Reduce { 1 } else { 2 }).collect();
        Self { threads, strategy, carry_words, value_words: value.words(), reserved, ends }
    }

    /// Returns the fewest items that make whole words.
    pub fn step(&self) -> u32 {
        if self.ends.iter().all(|(stride, _)| stride % 4 == 0) { 1 } else { 2 }
    }

    /// Returns how many threads can hold elements if none is staged.
    pub fn most_direct(&self) -> u32 {
        (1..=self.threads).rfind(|&active| self.fits(active, 0)).unwrap_or(1)
    }

    pub fn longest(&self, most_items: u32, slices: &[u32]) -> Option<Round> {
        let items = (self.step()..=most_items).step_by(self.step() as usize);
        let rounds = items.flat_map(|items| slices.iter().flat_map(move |&slice| self.rounds(items, slice)));
        rounds.max_by_key(Round::worth)
    }

    fn rounds(&self, items: u32, slice: u32) -> Vec<Round> {
        let Some(arrays) = self.arrays(items, slice) else { return Vec::new() };
        let staged = arrays.iter().map(|(words, _)| words | 1).sum();
        (MIN_STRIPED_THREADS..=self.threads)
            .filter(|&active| arrays.iter().all(|(words, _)| active % words == 0) && self.fits(active, staged))
            .map(|active_threads| Round { items, active_threads, slice })
            .collect()
    }

    /// Returns a thread's words in each array. Values of several words lie in one of another shape, and none is sliced.
    fn arrays(&self, items: u32, slice: u32) -> Option<Vec<(u32, bool)>> {
        let array = |&(stride, are_values): &(u32, bool)| {
            let words = if are_values { items * self.value_words } else { items * stride / 4 };
            let divides = words <= slice || !are_values && words.is_multiple_of(slice);
            divides.then_some((words.min(slice), are_values && self.value_words > 1))
        };
        let mut arrays: Vec<_> = self.ends.iter().map(array).collect::<Option<_>>()?;
        arrays.dedup();
        Some(arrays)
    }

    fn fits(&self, active: u32, staged: u32) -> bool {
        let [in_all, each] = self.reserved;
        in_all + active * (staged + each) + slots(active, self.strategy) * self.carry_words
            <= workgroup_words(self.threads)
    }
}
