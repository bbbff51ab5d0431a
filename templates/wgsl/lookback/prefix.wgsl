//! needs: ACTIVE_THREADS COMMUTES FORCES_FALLBACK RECOUNT_BATCH REVERSE TILE_LEN Carry Claim Thread choose combine
//! needs: identity is_active load_element look_back params placed tile_count workgroup_scan
//! provides: Progress tile_prefix

// This is decoupled look-back (Merrill and Garland, 2016), with the fallback of
// Smith, Levien and Owens (2025) for a tile whose owner isn't being scheduled.

struct Progress {
    // This combines the tiles that were seen.
    total: Carry,
    // This many tiles at the start of the buffer are still unaccounted for.
    unseen: u32,
}

var<workgroup> looked_back: Progress;

// Returns the total of another workgroup's tile. Unless the order is free, a thread takes a batch of neighbours.
fn recount(thread: Thread, tile: u32) -> Carry {
    var total = identity();
    for (var first = 0u; first < TILE_LEN; first += ACTIVE_THREADS * RECOUNT_BATCH) {
        var own = identity();
        for (var unroll_item = 0u; unroll_item < RECOUNT_BATCH; unroll_item++) {
            let place = first + select(thread.index * RECOUNT_BATCH + unroll_item, thread.index + unroll_item * ACTIVE_THREADS, COMMUTES);
            let index = placed(tile * TILE_LEN + place, tile_count() * TILE_LEN);
            // Only in a reverse scan can an earlier tile be short. A needless test here would spill on Adreno.
            let is_there = ((TILE_LEN % (ACTIVE_THREADS * RECOUNT_BATCH) == 0u) | (place < TILE_LEN)) & (!REVERSE | (index < params.len));
            own = choose(own, combine(own, load_element(min(index, params.len - 1u))), is_there & is_active(thread));
        }
        if COMMUTES {
            total = combine(total, own);
        } else {
            total = combine(total, workgroup_scan(thread, own).total);
        }
    }
    if COMMUTES {
        total = workgroup_scan(thread, total).total;
    }
    return total;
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
        let is_forced = FORCES_FALLBACK & (unseen == claim.tile) & (unseen % 2u == 1u);
        if (progress.unseen < unseen) & !is_forced {
            unseen = progress.unseen;
            prefix = combine(progress.total, prefix);
        } else {
            unseen--;
            prefix = combine(recount(thread, unseen), prefix);
        }
    }
    return prefix;
}
