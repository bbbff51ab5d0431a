//! needs: ACTIVE_THREADS BUCKETS BUCKET_GROUPS ITEMS_PER_THREAD Key LOCAL_BUCKETS THREADS TILE_LEN Thread
//! needs: first_tile load_key ordered_bits params valid_items
//! provides: clear count

// A histogram takes two passes: `clear` and `count`. Where the buckets fit, each workgroup counts in its own.

@group(0) @binding(0) var<storage, read_write> output: array<atomic<u32>>;

const COUNTS_LOCALLY = LOCAL_BUCKETS == BUCKETS;

var<workgroup> local_counts: array<atomic<u32>, LOCAL_BUCKETS>;

fn clear(thread: Thread, group: vec3<u32>) {
    for (var bucket = group.x * THREADS + thread.index; bucket < BUCKETS; bucket += BUCKET_GROUPS * THREADS) {
        atomicStore(&output[bucket], 0u);
    }
}

fn count_tile(thread: Thread, tile: u32) {
    let first = tile * TILE_LEN + thread.index;
    let valid = valid_items(thread, first, params.len);
    var keys: array<Key, ITEMS_PER_THREAD>;
    for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
        keys[unroll_stripe] = load_key(min(first + unroll_stripe * ACTIVE_THREADS, params.len - 1u));
    }
    for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
        if unroll_stripe * ACTIVE_THREADS < valid {
            if COUNTS_LOCALLY {
                atomicAdd(&local_counts[ordered_bits(keys[unroll_stripe]).x], 1u);
            } else {
                atomicAdd(&output[ordered_bits(keys[unroll_stripe]).x], 1u);
            }
        }
    }
}

fn count(thread: Thread, group: vec3<u32>) {
    if COUNTS_LOCALLY {
        for (var bucket = thread.index; bucket < BUCKETS; bucket += THREADS) {
            atomicExchange(&local_counts[bucket], 0u);
        }
        workgroupBarrier();
    }
    let end = first_tile(group.x + 1u);
    for (var tile = first_tile(group.x); tile < end; tile++) {
        count_tile(thread, tile);
    }
    if COUNTS_LOCALLY {
        workgroupBarrier();
        for (var bucket = thread.index; bucket < BUCKETS; bucket += THREADS) {
            let found = atomicLoad(&local_counts[bucket]);
            if found != 0u {
                atomicAdd(&output[bucket], found);
            }
        }
    }
}
