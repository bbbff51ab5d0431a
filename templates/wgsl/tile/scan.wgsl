// Scans a tile on its own.

struct ScannedTile {
    // Each scanned on its own.
    runs: array<Run, ROUNDS>,
    restarts: array<u32, ROUNDS>,
    // Of the tile's elements before each run.
    prefixes: array<Carry, ROUNDS>,
    total: Carry,
}

// The words of the element that starts at this half of a run.
fn element_words(run: InputRun, half: u32) -> InputWords {
    var all_words = run;
    var words: InputWords;
    for (var unroll_word = 0u; unroll_word < INPUT_WORDS; unroll_word++) {
        let index = half / 2u + unroll_word;
        words[unroll_word] = all_words[index];
        if INPUT_HALVES % 2u == 1u {
            let straddling = (all_words[index] >> 16u) | (all_words[min(index + 1u, INPUT_RUN_WORDS - 1u)] << 16u);
            words[unroll_word] = select(all_words[index], straddling, half % 2u == 1u);
        }
    }
    return words;
}

fn decode_run(thread: Thread, first: u32, words: InputRun) -> Run {
    let start = run_start(thread, first);
    let left = room(thread, start, params.len);
    var run: Run;
    for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
        let place = placed(unroll_item, RUN);
        if FILLED {
            run[unroll_item] = read_input(element_words(words, place * INPUT_HALVES), start + place);
        } else {
            // A map must see no element that isn't there.
            run[unroll_item] = decode(identity_words());
            if place < left {
                run[unroll_item] = read_input(element_words(words, place * INPUT_HALVES), start + place);
            }
        }
    }
    return run;
}

// Scans the run where it lies, and returns its total.
fn scan_run(run: ptr<function, Run>, restarts: u32) -> Carry {
    var running = decode(identity_words());
    for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
        if RESTARTS {
            running = pick(running, decode(identity_words()), ((restarts >> unroll_item) & 1u) != 0u);
        }
        let before = running;
        running = operate(running, (*run)[unroll_item]);
        if EXCLUSIVE {
            (*run)[unroll_item] = before;
        } else {
            (*run)[unroll_item] = running;
        }
    }
    return carry_of(running, restarts != 0u);
}

fn scan_tile(thread: Thread, tile: u32) -> ScannedTile {
    // All loads start before the first barrier, so that they overlap.
    var loaded: array<InputRun, ROUNDS>;
    var loaded_flags: array<u32, ROUNDS>;
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        loaded[unroll_round] = load_round(thread, round_start(tile, unroll_round));
        if SEGMENTED {
            loaded_flags[unroll_round] = load_flags(thread, round_start(tile, unroll_round));
        }
    }
    var scanned: ScannedTile;
    scanned.total = identity();
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        let first = round_start(tile, unroll_round);
        var restarts = 0u;
        if SEGMENTED {
            restarts |= segment_restarts(thread, loaded_flags[unroll_round]);
        }
        if ROWS {
            restarts |= row_restarts(thread, first);
        }
        var run = decode_run(thread, first, own_run(thread, loaded[unroll_round]));
        let runs = workgroup_scan(thread, scan_run(&run, restarts));
        scanned.runs[unroll_round] = run;
        scanned.restarts[unroll_round] = restarts;
        scanned.prefixes[unroll_round] = combine(scanned.total, runs.prefix);
        scanned.total = combine(scanned.total, runs.total);
    }
    return scanned;
}
