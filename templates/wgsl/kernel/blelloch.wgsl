//! needs: BATCH_LEN Thread batch_total group_number identity load_total offset_batch params scan_tile store_tile
//! needs: store_total tile_count
//! provides: leaves up down apply

// This is Blelloch's work-efficient scan (1990), over a tree whose leaves are tiles and whose nodes are batches.
//
// `leaves` and `up` total each level into the next. `down` and `apply` bring the prefixes back.

// Returns the start and the end of a level's totals in scratch.
fn level(number: u32) -> vec2<u32> {
    var totals = vec2(0u, tile_count());
    for (var below = 0u; below < number; below++) {
        totals = vec2(totals.y, totals.y + node_count(totals));
    }
    return totals;
}

fn node_count(totals: vec2<u32>) -> u32 {
    return (totals.y - totals.x + BATCH_LEN - 1u) / BATCH_LEN;
}

fn leaves(thread: Thread, group: vec3<u32>) {
    let tile = group_number(group, tile_count());
    if tile < tile_count() {
        let total = scan_tile(thread, tile).total;
        if thread.index == 0u {
            store_total(tile, total);
        }
    }
}

fn up(thread: Thread, group: vec3<u32>) {
    let totals = level(params.step);
    let node = group_number(group, node_count(totals));
    if node < node_count(totals) {
        let total = batch_total(thread, totals.x + node * BATCH_LEN, totals.y);
        if thread.index == 0u {
            store_total(totals.y + node, total);
        }
    }
}

fn down(thread: Thread, group: vec3<u32>) {
    let totals = level(params.step);
    let node = group_number(group, node_count(totals));
    if node < node_count(totals) {
        var prefix = identity();
        if node > 0u {
            prefix = load_total(totals.y + node);
        }
        offset_batch(thread, totals.x + node * BATCH_LEN, totals.y, prefix);
    }
}

fn apply(thread: Thread, group: vec3<u32>) {
    let tile = group_number(group, tile_count());
    if tile < tile_count() {
        store_tile(thread, tile, load_total(tile), scan_tile(thread, tile));
    }
}
