// A tile is the part of the buffer that a workgroup holds in registers at one time.
//
// It is made of ROUNDS rounds. In a round, each thread combines a run of RUN consecutive elements.
// Memory is fastest when neighbouring threads touch neighbouring words, so a round is loaded and
// stored in stripes, and changes between stripes and runs in workgroup memory.

struct Params {
    len: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

const ROUND_LEN = THREADS * RUN;
const TILE_LEN = ROUND_LEN * ROUNDS;
const RUN_WORDS = RUN * ELEMENT_WORDS;
// Odd, so that the runs start in different banks of workgroup memory.
const RUN_STRIDE = RUN_WORDS | 1u;

alias Stripes = array<u32, RUN_WORDS>;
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

// Where a round's word lies in `exchange`.
fn staged(word: u32) -> u32 {
    if RUN_STRIDE == RUN_WORDS {
        return word;
    } else {
        return word + word / RUN_WORDS;
    }
}

// Here and below, `first` is the index of the round's first element.
fn load_stripes(thread: Thread, first: u32) -> Stripes {
    var stripes = Stripes();
    for (var unroll_stripe = 0u; unroll_stripe < RUN_WORDS; unroll_stripe++) {
        let index = first * ELEMENT_WORDS + thread.index + unroll_stripe * THREADS;
        if index < params.len * ELEMENT_WORDS {
            stripes[unroll_stripe] = load_word(index);
        }
    }
    return stripes;
}

// Elements past the end become the identity.
fn stripes_to_run(thread: Thread, first: u32, loaded: Stripes) -> Run {
    var stripes = loaded;
    for (var unroll_stripe = 0u; unroll_stripe < RUN_WORDS; unroll_stripe++) {
        exchange[staged(thread.index + unroll_stripe * THREADS)] = stripes[unroll_stripe];
    }
    workgroupBarrier();
    var run: Run;
    for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
        let start = thread.index * RUN_STRIDE + unroll_item * ELEMENT_WORDS;
        var words: ElementWords;
        for (var unroll_word = 0u; unroll_word < ELEMENT_WORDS; unroll_word++) {
            words[unroll_word] = exchange[start + unroll_word];
        }
        let index = first + thread.index * RUN + unroll_item;
        run[unroll_item] = choose(identity(), decode(words), index < params.len);
    }
    workgroupBarrier();
    return run;
}

fn store_run(thread: Thread, first: u32, prefix: Carry, scanned: Run) {
    var run = scanned;
    for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
        let start = thread.index * RUN_STRIDE + unroll_item * ELEMENT_WORDS;
        var words = encode(combine(prefix, run[unroll_item]));
        for (var unroll_word = 0u; unroll_word < ELEMENT_WORDS; unroll_word++) {
            exchange[start + unroll_word] = words[unroll_word];
        }
    }
    workgroupBarrier();
    for (var unroll_stripe = 0u; unroll_stripe < RUN_WORDS; unroll_stripe++) {
        let word = exchange[staged(thread.index + unroll_stripe * THREADS)];
        let index = first * ELEMENT_WORDS + thread.index + unroll_stripe * THREADS;
        if index < params.len * ELEMENT_WORDS {
            store_word(index, word);
        }
    }
    workgroupBarrier();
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
    var loaded: array<Stripes, ROUNDS>;
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        loaded[unroll_round] = load_stripes(thread, tile * TILE_LEN + unroll_round * ROUND_LEN);
    }
    var scanned: ScannedTile;
    scanned.total = identity();
    for (var unroll_round = 0u; unroll_round < ROUNDS; unroll_round++) {
        let first = tile * TILE_LEN + unroll_round * ROUND_LEN;
        var run = stripes_to_run(thread, first, loaded[unroll_round]);
        let runs = workgroup_scan(thread, scan_run(&run));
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
        let first = tile * TILE_LEN + unroll_round * ROUND_LEN;
        let before_run = combine(prefix, scanned.prefixes[unroll_round]);
        store_run(thread, first, before_run, scanned.runs[unroll_round]);
    }
}
