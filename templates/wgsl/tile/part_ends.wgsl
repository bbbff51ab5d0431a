//! needs: END_SLOTS ITEMS_PER_THREAD ROUNDS ROWS THREADS VALUE_WORDS Carry Items ScannedTile Thread Value
//! needs: ValueWords block_start combine operate part_of pick round_start store_end value_from_words value_of
//! needs: value_to_words
//! provides: store_tile
// A reduction of parts stores only the results of the items that end one. Those are gathered in workgroup memory, so
// that neighbouring threads store neighbouring parts.

// Each slot has a result, and then its element's index. A row's number follows from its slot instead.
const INDEX_WORD = VALUE_WORDS - u32(ROWS);

var<workgroup> ended: array<array<u32, END_SLOTS>, (INDEX_WORD + 1u)>;
var<workgroup> end_count: u32;

fn write_end(slot: u32, index: u32, value: Value) {
    var words = value_to_words(value);
    for (var unroll_word = 0u; unroll_word < VALUE_WORDS; unroll_word++) {
        ended[unroll_word][slot] = words[unroll_word];
    }
    if !ROWS {
        ended[INDEX_WORD][slot] = index;
    }
}

fn read_end(slot: u32) -> Value {
    var words: ValueWords;
    for (var unroll_word = 0u; unroll_word < VALUE_WORDS; unroll_word++) {
        words[unroll_word] = ended[unroll_word][slot];
    }
    return value_from_words(words);
}

// An array that is indexed by a variable would leave the registers, so this halves the choice by each bit.
fn item_at(results: Items, item: u32) -> Value {
    var items = results;
    for (var unroll_gap = 1u; unroll_gap < ITEMS_PER_THREAD; unroll_gap *= 2u) {
        for (var unroll_item = 0u; unroll_item + unroll_gap < ITEMS_PER_THREAD; unroll_item += 2u * unroll_gap) {
            items[unroll_item] = pick(items[unroll_item], items[unroll_item + unroll_gap], (item & unroll_gap) != 0u);
        }
    }
    return items[0];
}

// Gives each of a block's ends the next slot, if that exists. If earlier turns took the first, its number
// has wrapped around below zero.
fn gather_ends(start: u32, ends: u32, first_slot: u32, before: Value, results: Items) {
    // Only the first part can have begun before the block.
    if first_slot < END_SLOTS {
        let item = firstTrailingBit(ends);
        write_end(first_slot, start + item, operate(before, item_at(results, item)));
    }
    let others = ends & (ends - 1u);
    if others != 0u {
        var items = results;
        var slot = first_slot + 1u;
        for (var unroll_item = 1u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
            let is_end = (others & (1u << unroll_item)) != 0u;
            if is_end & (slot < END_SLOTS) {
                write_end(slot, start + unroll_item, items[unroll_item]);
            }
            slot = select(slot, slot + 1u, is_end);
        }
    }
}

fn store_tile(thread: Thread, tile: u32, prefix: Carry, contents: ScannedTile) {
    var scanned = contents;
    if thread.index == 0u {
        end_count = scanned.total.restarted;
    }
    let count = workgroupUniformLoad(&end_count);
    var first_row = 0u;
    if ROWS {
        first_row = part_of(round_start(tile, 0u));
    }
    for (var taken = 0u; taken < count; taken += END_SLOTS) {
        for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
            let ends = scanned.restarts[unroll_round];
            let earlier = scanned.prefixes[unroll_round];
            if (ends != 0u) & (earlier.restarted < taken + END_SLOTS) & (earlier.restarted + countOneBits(ends) > taken) {
                let start = block_start(thread, round_start(tile, unroll_round));
                let before = value_of(combine(prefix, earlier));
                gather_ends(start, ends, earlier.restarted - taken, before, scanned.items[unroll_round]);
            }
        }
        workgroupBarrier();
        for (var slot = thread.index; slot < min(count - taken, END_SLOTS); slot += THREADS) {
            var place = first_row + taken + slot;
            if !ROWS {
                place = ended[INDEX_WORD][slot];
            }
            store_end(prefix.restarted + taken + slot, place, read_end(slot));
        }
        workgroupBarrier();
    }
}
