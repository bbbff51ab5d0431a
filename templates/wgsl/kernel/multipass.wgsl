//! needs: BATCH_LEN Thread combine first_tile identity load_total offset_batch scan_tile share_count store_tile
//! provides: offsets apply

// This scan takes three passes: the `totals` of a reduction, `offsets` and `apply`.

// Replaces each share's total with that of all earlier shares.
fn offsets(thread: Thread, group: vec3<u32>) {
    var prefix = identity();
    for (var batch = 0u; batch < share_count(); batch += BATCH_LEN) {
        prefix = offset_batch(thread, batch, share_count(), prefix);
    }
}

fn apply(thread: Thread, group: vec3<u32>) {
    var prefix = load_total(group.x);
    let end = first_tile(group.x + 1u);
    for (var tile = first_tile(group.x); tile < end; tile++) {
        let scanned = scan_tile(thread, tile);
        store_tile(thread, tile, prefix, scanned);
        prefix = combine(prefix, scanned.total);
    }
}
