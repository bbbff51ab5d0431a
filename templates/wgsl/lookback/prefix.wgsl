//! needs: Carry Claim ITEMS_PER_THREAD PREFIX ROUNDS TILE_LEN TOTAL Thread combine identity is_active
//! needs: load_element look_back params placed publish tile_count workgroup_scan
//! provides: Progress exchange_totals

// This is decoupled look-back (Merrill and Garland, 2016), with the fallback of
// Smith, Levien and Owens (2025) for a tile whose owner isn't being scheduled.

struct Progress {
    // This combines the tiles that were seen.
    total: Carry,
    // This many tiles at the start of the buffer are still unaccounted for.
    unseen: u32,
}

var<workgroup> looked_back: Progress;

// Returns the total of another workgroup's tile.
// This is rare and runs while our own tile fills the registers, so it is small rather than fast.
fn recount(thread: Thread, tile: u32) -> Carry {
    var total = identity();
    for (var item = 0u; item < ITEMS_PER_THREAD * ROUNDS && is_active(thread); item++) {
        let index = placed(tile * TILE_LEN + thread.index * (ITEMS_PER_THREAD * ROUNDS) + item, tile_count() * TILE_LEN);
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

// Publishes this tile's total, and returns that of all earlier tiles.
fn exchange_totals(thread: Thread, claim: Claim, total: Carry) -> Carry {
    publish(thread, claim, TOTAL, total);
    let prefix = tile_prefix(thread, claim);
    publish(thread, claim, PREFIX, combine(prefix, total));
    return prefix;
}
