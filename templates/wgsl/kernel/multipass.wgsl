// A scan in three passes: `totals`, `offsets` and `apply`.

// Replaces each part's total with that of all earlier parts.
@compute @workgroup_size(THREADS)
fn offsets(thread: Thread) {
    var total = identity();
    for (var done = 0u; done < part_count(); done += HOLDERS * PART_RUN) {
        let first = done + thread.index * PART_RUN;
        var before: PartRun;
        let runs = workgroup_scan(thread, scan_parts(thread, first, &before));
        let prefix = combine(total, runs.prefix);
        let left = room(thread, first, part_count());
        for (var unroll_item = 0u; unroll_item < PART_RUN; unroll_item++) {
            if unroll_item < left {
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
