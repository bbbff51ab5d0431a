//! needs: Carry EXCLUSIVE FILLED INPUT_HALVES INPUT_WORDS ITEMS_PER_THREAD InputWords Items RESTARTS ROUNDS
//! needs: THREAD_INPUT_WORDS Thread ThreadInput block_start carry_of combine decode identity identity_words
//! needs: item_restarts load_restarts load_round map_element operate params pick placed round_start to_blocked
//! needs: valid_items workgroup_scan
//! provides: ScannedTile scan_tile

// Scans a tile on its own.

struct ScannedTile {
    // Each thread's items of a round are scanned on their own.
    items: array<Items, ROUNDS>,
    restarts: array<u32, ROUNDS>,
    // These combine the tile's elements before the thread's items of each round.
    prefixes: array<Carry, ROUNDS>,
    total: Carry,
}

// Returns the words of the element that starts at this half word of a thread's input.
fn element_words(items: ThreadInput, half: u32) -> InputWords {
    var all_words = items;
    var words: InputWords;
    for (var unroll_word = 0u; unroll_word < INPUT_WORDS; unroll_word++) {
        let index = half / 2u + unroll_word;
        words[unroll_word] = all_words[index];
        if INPUT_HALVES % 2u == 1u {
            let straddling = (all_words[index] >> 16u) | (all_words[min(index + 1u, THREAD_INPUT_WORDS - 1u)] << 16u);
            words[unroll_word] = select(all_words[index], straddling, half % 2u == 1u);
        }
    }
    return words;
}

fn map_items(thread: Thread, first: u32, words: ThreadInput) -> Items {
    let start = block_start(thread, first);
    let valid = valid_items(thread, start, params.len);
    var items: Items;
    for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
        let place = placed(unroll_item, ITEMS_PER_THREAD);
        if FILLED {
            items[unroll_item] = map_element(element_words(words, place * INPUT_HALVES), start + place);
        } else {
            // A map must see no element that isn't there.
            items[unroll_item] = decode(identity_words());
            if place < valid {
                items[unroll_item] = map_element(element_words(words, place * INPUT_HALVES), start + place);
            }
        }
    }
    return items;
}

// Scans a thread's items where they lie, and returns their total.
fn thread_scan(items: ptr<function, Items>, restarts: u32) -> Carry {
    var running = decode(identity_words());
    for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
        if RESTARTS {
            running = pick(running, decode(identity_words()), ((restarts >> unroll_item) & 1u) != 0u);
        }
        let before = running;
        running = operate(running, (*items)[unroll_item]);
        if EXCLUSIVE {
            (*items)[unroll_item] = before;
        } else {
            (*items)[unroll_item] = running;
        }
    }
    return carry_of(running, restarts != 0u);
}

fn scan_tile(thread: Thread, tile: u32) -> ScannedTile {
    // All loads start before the first barrier, so that they overlap.
    var loaded: array<ThreadInput, ROUNDS>;
    var loaded_restarts: array<u32, ROUNDS>;
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        loaded[unroll_round] = load_round(thread, round_start(tile, unroll_round));
        loaded_restarts[unroll_round] = load_restarts(thread, round_start(tile, unroll_round));
    }
    var scanned: ScannedTile;
    scanned.total = identity();
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        let first = round_start(tile, unroll_round);
        let restarts = item_restarts(thread, first, loaded_restarts[unroll_round]);
        var items = map_items(thread, first, to_blocked(thread, loaded[unroll_round]));
        let threads = workgroup_scan(thread, thread_scan(&items, restarts));
        scanned.items[unroll_round] = items;
        scanned.restarts[unroll_round] = restarts;
        scanned.prefixes[unroll_round] = combine(scanned.total, threads.prefix);
        scanned.total = combine(scanned.total, threads.total);
    }
    return scanned;
}
