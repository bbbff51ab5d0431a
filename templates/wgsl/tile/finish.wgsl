//! needs: Carry ITEMS_PER_THREAD RESTARTS ROUNDS ScannedTile Thread after_init combine decode init_words operate
//! needs: pick round_start store_items value_of
//! provides: store_tile

// `prefix` is that of all earlier tiles.
fn store_tile(thread: Thread, tile: u32, prefix: Carry, contents: ScannedTile) {
    var scanned = contents;
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        let before = after_init(value_of(combine(prefix, scanned.prefixes[unroll_round])));
        var items = scanned.items[unroll_round];
        // With a test of each bit, drivers would hold the scan's own tests in registers until here.
        let first_restart = firstTrailingBit(scanned.restarts[unroll_round]);
        for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
            let has_restarted = RESTARTS && unroll_item >= first_restart;
            items[unroll_item] = operate(pick(before, decode(init_words()), has_restarted), items[unroll_item]);
        }
        store_items(thread, round_start(tile, unroll_round), items);
    }
}
