// Scans and reductions in which workgroups never wait for one another.
//
// The tiles are dealt into at most MAX_PARTS consecutive parts, each with a value in scratch.
// A scan runs `totals`, `offsets` and `apply`. A reduction runs `totals` and `finish`.

@group(0) @binding(0) var<storage, read_write> scratch: array<u32>;

// How many parts a thread takes at a time, where one workgroup handles them all.
const PART_RUN = 8u;

alias PartRun = array<Carry, PART_RUN>;

fn part_count() -> u32 {
    return min(tile_count(), MAX_PARTS);
}

// `count * parts / MAX_PARTS`, without overflow.
fn share(count: u32, parts: u32) -> u32 {
    return count / MAX_PARTS * parts + count % MAX_PARTS * parts / MAX_PARTS;
}

// Parts shrink towards the end, so that the last workgroups to start don't keep the device waiting.
fn first_tile(part: u32) -> u32 {
    let spare = tile_count() - part_count();
    let later = MAX_PARTS - part;
    return part + spare - share(share(spare, later), later);
}

fn load_part(part: u32) -> Carry {
    var words: CarryWords;
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        words[unroll_word] = scratch[part * CARRY_WORDS + unroll_word];
    }
    return from_words(words);
}

fn store_part(part: u32, value: Carry) {
    var words = to_words(value);
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        scratch[part * CARRY_WORDS + unroll_word] = words[unroll_word];
    }
}

// Fills `before` with the exclusive scan of the parts from `first` on, and returns their total.
fn scan_parts(first: u32, before: ptr<function, PartRun>) -> Carry {
    var values: PartRun;
    for (var unroll_item = 0u; unroll_item < PART_RUN; unroll_item++) {
        values[unroll_item] = identity();
        if first + unroll_item < part_count() {
            values[unroll_item] = load_part(first + unroll_item);
        }
    }
    var total = identity();
    for (var unroll_item = 0u; unroll_item < PART_RUN; unroll_item++) {
        (*before)[unroll_item] = total;
        total = combine(total, values[unroll_item]);
    }
    return total;
}

@compute @workgroup_size(THREADS)
fn totals(thread: Thread, @builtin(workgroup_id) group: vec3<u32>) {
    var total = identity();
    let end = first_tile(group.x + 1u);
    for (var tile = first_tile(group.x); tile < end; tile++) {
        total = combine(total, scan_tile(thread, tile).total);
    }
    if thread.index == 0u {
        store_part(group.x, total);
    }
}

// Replaces each part's total with that of all earlier parts.
@compute @workgroup_size(THREADS)
fn offsets(thread: Thread) {
    var total = identity();
    for (var done = 0u; done < part_count(); done += THREADS * PART_RUN) {
        let first = done + thread.index * PART_RUN;
        var before: PartRun;
        let runs = workgroup_scan(thread, scan_parts(first, &before));
        let prefix = combine(total, runs.prefix);
        for (var unroll_item = 0u; unroll_item < PART_RUN; unroll_item++) {
            if first + unroll_item < part_count() {
                store_part(first + unroll_item, combine(prefix, before[unroll_item]));
            }
        }
        total = combine(total, runs.total);
    }
}

@compute @workgroup_size(THREADS)
fn apply(thread: Thread, @builtin(workgroup_id) group: vec3<u32>) {
    var prefix = load_part(group.x);
    let end = first_tile(group.x + 1u);
    for (var tile = first_tile(group.x); tile < end; tile++) {
        let scanned = scan_tile(thread, tile);
        store_tile(thread, tile, prefix, scanned);
        prefix = combine(prefix, scanned.total);
    }
}

@compute @workgroup_size(THREADS)
fn finish(thread: Thread) {
    var total = identity();
    for (var done = 0u; done < part_count(); done += THREADS * PART_RUN) {
        var before: PartRun;
        let run_total = scan_parts(done + thread.index * PART_RUN, &before);
        total = combine(total, workgroup_scan(thread, run_total).total);
    }
    if thread.index == 0u {
        var words = encode(total);
        for (var unroll_word = 0u; unroll_word < ELEMENT_WORDS; unroll_word++) {
            store_word(unroll_word, words[unroll_word]);
        }
    }
}
