// A scan in one pass: decoupled look-back (Merrill and Garland, 2016), with the fallback of
// Smith, Levien and Owens (2025) for a tile whose owner isn't being scheduled.

struct Progress {
    // Of the tiles that were seen.
    total: Carry,
    // How many tiles at the start of the buffer are still unaccounted for.
    unseen: u32,
}

var<workgroup> looked_back: Progress;

// The element at this index, on its own.
fn load_element(index: u32) -> Carry {
    var words: InputWords;
    let half = index * INPUT_HALVES;
    for (var unroll_word = 0u; unroll_word < INPUT_WORDS; unroll_word++) {
        words[unroll_word] = load_word(half / 2u + unroll_word);
        if INPUT_HALVES % 2u == 1u {
            let next = load_word(half / 2u + min(unroll_word + 1u, INPUT_WORDS - 1u));
            words[unroll_word] = select(words[unroll_word], (words[unroll_word] >> 16u) | (next << 16u), half % 2u == 1u);
        }
    }
    let boundary = index + BOUNDARY_SHIFT;
    var restarts = false;
    if SEGMENTED {
        restarts = boundary < params.len && flags[boundary] != 0u;
    }
    if ROWS {
        restarts |= boundary % row_width() == 0u;
    }
    return carry_of(read_input(words, index), restarts);
}

// The total of another workgroup's tile.
// This is rare and runs while our own tile fills the registers, so it is small rather than fast.
fn recount(thread: Thread, tile: u32) -> Carry {
    var total = identity();
    for (var item = 0u; item < RUN * ROUNDS && thread.index < HOLDERS; item++) {
        let index = placed(tile * TILE_LEN + thread.index * (RUN * ROUNDS) + item, tile_count() * TILE_LEN);
        if index < params.len {
            total = combine(total, load_element(index));
        }
    }
    return workgroup_scan(thread, total).total;
}

fn tile_prefix(thread: Thread, claim: Claim) -> Carry {
    var prefix = identity();
    var unseen = claim.tile;
    while unseen > 0u {
        let found = look_back(thread, claim.bank, unseen);
        if thread.index == 0u {
            looked_back = found;
        }
        let progress = workgroupUniformLoad(&looked_back);
        if progress.unseen < unseen {
            unseen = progress.unseen;
            prefix = combine(progress.total, prefix);
        } else {
            unseen--;
            prefix = combine(recount(thread, unseen), prefix);
        }
    }
    return prefix;
}

@compute @workgroup_size(THREADS)
fn lookback(thread: Thread, @builtin(workgroup_id) group: vec3<u32>) {
    if is_surplus(group) {
        return;
    }
    let claim = claim_tile(thread);
    let scanned = scan_tile(thread, claim.tile);
    if thread.index == 0u {
        publish(claim, TOTAL, scanned.total);
    }
    let prefix = tile_prefix(thread, claim);
    if thread.index == 0u {
        publish(claim, PREFIX, combine(prefix, scanned.total));
    }
    store_tile(thread, claimed_tile(), prefix, scanned);
    clear_other_bank(thread, claim);
}
