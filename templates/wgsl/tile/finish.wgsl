// `prefix` is that of all earlier tiles.
fn store_tile(thread: Thread, tile: u32, prefix: Carry, contents: ScannedTile) {
    var scanned = contents;
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        var before = after_init(value_of(combine(prefix, scanned.prefixes[unroll_round])));
        var run = scanned.runs[unroll_round];
        for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
            if RESTARTS {
                before = pick(before, decode(init_words()), ((scanned.restarts[unroll_round] >> unroll_item) & 1u) != 0u);
            }
            run[unroll_item] = operate(before, run[unroll_item]);
        }
        store_run(thread, round_start(tile, unroll_round), run);
    }
}
