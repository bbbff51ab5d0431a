//! Plans the passes over columns, which have no use for wave operations.

use crate::check::{Fold, FoldKind, Kernel};
use crate::plan::layers::{PORTABLE_THREADS, items_per_thread, workgroup_words};
use crate::plan::{Count, Pass, Policy, Size, Tile, Variant, Within};

/// With these words in a thread, a square of `u32`s is scanned at 0.85 of a copy, and reduced at the same.
const SCAN_WORDS: u32 = 24;
const REDUCTION_WORDS: u32 = 32;
/// FXC's time grows faster than a pass's length.
const UNITY_WORDS: u32 = 8;

/// This many neighbouring words fill a cache line.
const STRIP: u32 = 32;
/// This many fill a sector of one. Strips get narrower while there are fewer than one for this many shares.
const NARROWEST_STRIP: u32 = 8;
const SHARES_PER_NARROW_STRIP: u32 = 8;

/// A scan that cuts its planes reads them twice. So it doesn't, if it has one strip for this many shares.
const SHARES_PER_STRIP: u32 = 16;
/// Further passes would take longer than this many tiles of the narrowest strips. A scan has two such passes.
const UNCUT_SCAN_TILES: u32 = 3;
const UNCUT_REDUCTION_TILES: u32 = 2;

/// Short rows leave most of a tile empty, so there is a workgroup for each few elements in a thread.
const GROUP_ITEMS: u32 = 4;

pub fn tile(kernel: &Kernel, fold: &Fold, carry_words: u32, policy: Policy) -> Tile {
    let threads = kernel.hints.workgroup.unwrap_or(PORTABLE_THREADS);
    // A deterministic kernel's bits depend on its tile.
    let words = match fold.kind {
        _ if policy.is_for_unity && !fold.deterministic => UNITY_WORDS,
        FoldKind::Reduce => REDUCTION_WORDS,
        _ => SCAN_WORDS,
    };
    let items_per_thread =
        items_per_thread(kernel, kernel.source.element.words().max(fold.accumulator().words()), words).min(u32::BITS);
    // The layout takes a few words too.
    let active_threads = threads.min((workgroup_words(threads) - 16) / carry_words);
    Tile { threads, active_threads, items_per_thread, rounds: 1 }
}

pub fn add_passes(variant: &mut Variant, kernel: &Kernel, fold: &Fold, carry_words: u32, policy: Policy) {
    let (tile, most) = (variant.tile, variant.use_shares(policy).max);
    let (strip, group_len) = (STRIP.min(tile.active_threads), tile.threads * GROUP_ITEMS);
    let uncut_strips = most.div_ceil(if fold.kind == FoldKind::Reduce { 2 } else { SHARES_PER_STRIP }).max(2);
    let widest_cut = (uncut_strips - 1) * strip;
    variant.choose(&["kernel/columns"]);
    let narrowest = NARROWEST_STRIP.min(strip);
    let uncut_tiles = if fold.kind == FoldKind::Reduce { UNCUT_REDUCTION_TILES } else { UNCUT_SCAN_TILES };
    let tallest_uncut = uncut_tiles * (tile.active_threads / narrowest) * tile.items_per_thread;
    variant.set(&[
        ("STRIP", strip),
        ("NARROWEST_STRIP", narrowest),
        ("FEW_STRIPS", most.div_ceil(SHARES_PER_NARROW_STRIP)),
        ("GROUP_LEN", group_len),
        ("WIDEST_CUT", widest_cut),
        ("TALLEST_UNCUT", tallest_uncut),
    ]);
    let pass = |template| Pass::new(kernel, template, Count { max: most, ..Count::one_per(group_len) });
    let may_cut = [("width", 1, widest_cut), ("height", tallest_uncut + 1, u32::MAX)];
    let for_pieces = |template| Pass {
        min_len: tallest_uncut + 1,
        when: may_cut.map(|(param, min, max)| Within { param, min, max }).into(),
        ..pass(template)
    };
    variant.passes = match fold.kind {
        FoldKind::Reduce => vec![pass("columns"), for_pieces("piece_offsets")],
        _ => vec![for_pieces("piece_totals"), for_pieces("piece_offsets"), pass("columns")],
    };
    // A piece has at least a block's rows, and there are at most `most` strips of pieces. Each plane's last piece
    // and the last plane may be short.
    let blocks = Count { min: 1, max: most * strip, ..Count::one_per(tile.items_per_thread) };
    variant.scratch = vec![Size { base: 0, each: 3 * carry_words * 4, count: blocks }];
}
