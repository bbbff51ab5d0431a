// A scan in one pass: decoupled look-back (Merrill and Garland, 2016), with the fallback of
// Smith, Levien and Owens (2025) for a tile whose owner isn't being scheduled.

struct Progress {
    // Of the tiles that were seen.
    total: Carry,
    // How many tiles at the start of the buffer are still unaccounted for.
    unseen: u32,
}

var<workgroup> looked_back: Progress;

// The total of another workgroup's tile, which is whole because it isn't the last.
// This is rare and runs while our own tile fills the registers, so it is small rather than fast.
fn recount(thread: Thread, tile: u32) -> Carry {
    var total = identity();
    for (var item = 0u; item < RUN * ROUNDS && thread.index < HOLDERS; item++) {
        let start = (tile * TILE_LEN + thread.index * (RUN * ROUNDS) + item) * ELEMENT_WORDS;
        var words: ElementWords;
        for (var unroll_word = 0u; unroll_word < ELEMENT_WORDS; unroll_word++) {
            words[unroll_word] = load_word(start + unroll_word);
        }
        total = combine(total, decode(words));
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

// Hosts fold a dispatch of more than MAX_GRID workgroups into equal rows, which adds a few.
fn is_surplus(group: vec3<u32>) -> bool {
    let tiles = tile_count();
    if group.y == 0u {
        return group.x >= tiles;
    }
    let rows = (tiles + MAX_GRID - 1u) / MAX_GRID;
    let columns = (tiles + rows - 1u) / rows;
    return group.y * columns + group.x >= tiles;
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
    // With the tile read afresh, the driver can't keep every load's address in a register until now.
    store_tile(thread, claimed.tile, prefix, scanned);
    clear_other_bank(thread, claim);
}
