// What scans and reductions share when workgroups never wait for one another.
//
// The tiles are dealt into at most MAX_PARTS consecutive parts, each with a value in scratch.

@group(0) @binding(0) var<storage, read_write> scratch: array<u32>;

// Where one workgroup handles all parts, a thread takes PART_RUN at a time.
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
fn scan_parts(thread: Thread, first: u32, before: ptr<function, PartRun>) -> Carry {
    let left = room(thread, first, part_count());
    var values: PartRun;
    for (var unroll_item = 0u; unroll_item < PART_RUN; unroll_item++) {
        values[unroll_item] = identity();
        if unroll_item < left {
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
