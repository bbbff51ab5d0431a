// A tile is the part of the buffer that a workgroup holds in registers at one time.
//
// It is made of ROUNDS rounds. In a round, each of the first HOLDERS threads combines a run of RUN
// consecutive elements. A transfer template moves rounds to and from the buffer, given the index of
// the round's first element.

struct Params {
    len: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

const ROUND_LEN = HOLDERS * RUN;
const TILE_LEN = ROUND_LEN * ROUNDS;
const RUN_WORDS = RUN * ELEMENT_WORDS;

alias RunWords = array<u32, RUN_WORDS>;
alias Run = array<Carry, RUN>;

struct ScannedTile {
    // Each scanned on its own.
    runs: array<Run, ROUNDS>,
    // Of the tile's elements before each run.
    prefixes: array<Carry, ROUNDS>,
    total: Carry,
}

fn tile_count() -> u32 {
    return (params.len + TILE_LEN - 1u) / TILE_LEN;
}

// From `start` to the end of the buffer. Threads that hold no run have none.
fn words_left(thread: Thread, start: u32) -> u32 {
    let end = params.len * ELEMENT_WORDS;
    return select(0u, end - min(start, end), thread.index < HOLDERS);
}

fn decode_run(encoded: RunWords) -> Run {
    var all_words = encoded;
    var run: Run;
    for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
        var words: ElementWords;
        for (var unroll_word = 0u; unroll_word < ELEMENT_WORDS; unroll_word++) {
            words[unroll_word] = all_words[unroll_item * ELEMENT_WORDS + unroll_word];
        }
        run[unroll_item] = decode(words);
    }
    return run;
}

// Only a reduction needs this. In a scan, what lies past the end affects no result that is stored.
fn pad_run(thread: Thread, first: u32, run: ptr<function, Run>) {
    if first + ROUND_LEN > params.len {
        for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
            let index = first + thread.index * RUN + unroll_item;
            (*run)[unroll_item] = choose(identity(), (*run)[unroll_item], index < params.len);
        }
    }
}

fn encode_run(prefix: Carry, scanned: Run) -> RunWords {
    var run = scanned;
    var all_words: RunWords;
    for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
        var words = encode(combine(prefix, run[unroll_item]));
        for (var unroll_word = 0u; unroll_word < ELEMENT_WORDS; unroll_word++) {
            all_words[unroll_item * ELEMENT_WORDS + unroll_word] = words[unroll_word];
        }
    }
    return all_words;
}

// Scans the run where it lies, and returns its total.
fn scan_run(run: ptr<function, Run>) -> Carry {
    var running = identity();
    for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
        let before = running;
        running = combine(running, (*run)[unroll_item]);
        if EXCLUSIVE {
            (*run)[unroll_item] = before;
        } else {
            (*run)[unroll_item] = running;
        }
    }
    return running;
}

fn scan_tile(thread: Thread, tile: u32) -> ScannedTile {
    // All loads start before the first barrier, so that they overlap.
    var loaded: array<RunWords, ROUNDS>;
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        loaded[unroll_round] = load_round(thread, tile * TILE_LEN + unroll_round * ROUND_LEN);
    }
    var scanned: ScannedTile;
    scanned.total = identity();
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        var run = decode_run(own_run(thread, loaded[unroll_round]));
        if REDUCE {
            pad_run(thread, tile * TILE_LEN + unroll_round * ROUND_LEN, &run);
        }
        let runs = workgroup_scan(thread, choose(identity(), scan_run(&run), thread.index < HOLDERS));
        scanned.runs[unroll_round] = run;
        scanned.prefixes[unroll_round] = combine(scanned.total, runs.prefix);
        scanned.total = combine(scanned.total, runs.total);
    }
    return scanned;
}

// `prefix` is that of all earlier tiles.
fn store_tile(thread: Thread, tile: u32, prefix: Carry, contents: ScannedTile) {
    var scanned = contents;
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        let results = encode_run(combine(prefix, scanned.prefixes[unroll_round]), scanned.runs[unroll_round]);
        store_round(thread, tile * TILE_LEN + unroll_round * ROUND_LEN, results);
    }
}
