//! needs: ACTIVE_THREADS ITEMS_PER_THREAD TILE_LEN UNSTAGED Carry Thread after_init begin_claim choose
//! needs: clear_other_bank combine early_ticket finish_claim identity load_element offer_total params scan_tile
//! needs: store_part tile_count tile_prefix valid_items value_of workgroup_scan
//! provides: lookback

// A short reduction takes one pass. Each workgroup publishes its tile's total, and the last combines them.

// Where operands may change places, each thread combines what it loads.
fn unstaged_total(thread: Thread, tile: u32) -> Carry {
    let start = tile * TILE_LEN + thread.index;
    let valid = valid_items(thread, start, params.len);
    var total = identity();
    for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
        // Past the end, the last element stands in. With a condition on each load, drivers wait for each in turn.
        let element = load_element(min(start + unroll_stripe * ACTIVE_THREADS, params.len - 1u));
        total = combine(total, choose(identity(), element, unroll_stripe * ACTIVE_THREADS < valid));
    }
    return workgroup_scan(thread, total).total;
}

fn lookback(thread: Thread, group: vec3<u32>) {
    let ticket = early_ticket(thread);
    var total = identity();
    if params.len > 0u {
        if UNSTAGED {
            total = unstaged_total(thread, group.x);
        } else {
            total = scan_tile(thread, group.x).total;
        }
    }
    let claim = finish_claim(thread, begin_claim(thread, group), ticket);
    offer_total(thread, claim, total);
    if claim.tile == tile_count() - 1u {
        total = combine(tile_prefix(thread, claim), total);
        if thread.index == 0u {
            store_part(0u, after_init(0u, value_of(total)));
        }
    }
    clear_other_bank(thread, claim);
}
