//! Finds the longest round of a scan or a reduction that can pass through workgroup memory.

use crate::check::{Element, Fold, FoldKind, Kernel, Strategy};
use crate::plan::layers::{COMMON_WAVE, slots, workgroup_words};

/// A reduction of parts gathers this many results at a time, if they fit in `END_WORDS` of workgroup memory.
const END_SLOTS: u32 = 512;
/// By offsets, more gain nothing.
const OFFSET_END_SLOTS: u32 = 256;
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
    (END_WORDS / carry_words).min(if kernel.parts.offsets { OFFSET_END_SLOTS } else { END_SLOTS })
}

#[derive(Clone, Copy)]
pub struct Round {
    pub items: u32,
    pub active_threads: u32,
    /// A thread stages at most this many words at a time.
    pub slice: u32,
}

impl Round {
    /// The threads count twice, since they also hide one another's waits.
    fn worth(&self) -> u32 {
        let aligned = if self.active_threads.is_multiple_of(SECTOR_WORDS) { 5 } else { 4 };
        // Stores of single sectors cost a long scan 15% of its speed, so they must make a far longer round.
        let coalesced = if self.slice == SECTOR_WORDS { 3 } else { 5 };
        self.items * self.active_threads.pow(2) * aligned * coalesced
    }
}

pub struct Staging {
    threads: u32,
    strategy: Strategy,
    carry_words: u32,
    value_words: u32,
    /// Other things take these words of workgroup memory.
    reserved: u32,
    reserved_per_thread: u32,
    /// These are the input, and a scan's output.
    sides: Vec<Side>,
}

struct Side {
    stride: u32,
    /// Then the operator's values are staged instead of the buffer's words, and never in slices.
    works_in_stripes: bool,
}

/// Two sides share an array in workgroup memory if theirs are equal.
#[derive(PartialEq)]
struct Array {
    words_per_thread: u32,
    has_wide_values: bool,
}

impl Staging {
    pub fn new(kernel: &Kernel, fold: &Fold, strategy: Strategy, threads: u32, carry_words: u32) -> Self {
        let value = fold.accumulator();
        // The look-back keeps three carries in WGSL's layout, or one and a window's flags. 16 words are for its tile and for rounding.
        let carry = Element::new(value.ty.clone(), false).words() + 8;
        let ended = u32::from(kernel.reduces_parts()) * end_slots(kernel, carry_words) * carry_words;
        let reserved = 16 + (3 * carry).max(carry + COMMON_WAVE) + ended;
        let reserved_per_thread = kernel.parts.are_flagged().into();
        let sides = [kernel.source.element.stride, kernel.result().stride].into_iter().zip(works_in_stripes(kernel));
        let sides = sides.map(|(stride, works_in_stripes)| Side { stride, works_in_stripes });
        let sides = sides.take(if fold.kind == FoldKind::Reduce { 1 } else { 2 }).collect();
        Self { threads, strategy, carry_words, value_words: value.words(), reserved, reserved_per_thread, sides }
    }

    /// Returns the fewest items that make whole words.
    pub fn step(&self) -> u32 {
        if self.sides.iter().all(|side| side.stride % 4 == 0) { 1 } else { 2 }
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
        let staged = arrays.iter().map(|array| array.words_per_thread | 1).sum();
        (MIN_STRIPED_THREADS..=self.threads)
            .filter(|&active| {
                arrays.iter().all(|array| active % array.words_per_thread == 0) && self.fits(active, staged)
            })
            .map(|active_threads| Round { items, active_threads, slice })
            .collect()
    }

    /// Returns `None` if the blocks can't be cut into such slices.
    fn arrays(&self, items: u32, slice: u32) -> Option<Vec<Array>> {
        let array = |&Side { stride, works_in_stripes: are_values }: &Side| {
            let words = if are_values { items * self.value_words } else { items * stride / 4 };
            let divides = words <= slice || !are_values && words.is_multiple_of(slice);
            divides.then_some(Array {
                words_per_thread: words.min(slice),
                has_wide_values: are_values && self.value_words > 1,
            })
        };
        let mut arrays: Vec<_> = self.sides.iter().map(array).collect::<Option<_>>()?;
        arrays.dedup();
        Some(arrays)
    }

    fn fits(&self, active: u32, staged: u32) -> bool {
        self.reserved + active * (staged + self.reserved_per_thread) + slots(active, self.strategy) * self.carry_words
            <= workgroup_words(self.threads)
    }
}
