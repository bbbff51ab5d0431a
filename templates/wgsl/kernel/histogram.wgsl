//! needs: ACTIVE_THREADS BUCKETS HAS_WEIGHTS ITEMS_PER_THREAD Key LOCAL_BUCKETS PACKS THREADS TILE_LEN Thread
//! needs: add_to_bucket bucket_count bucket_threads clear_bucket clear_packed count_packed first_tile flush_packed
//! needs: input_load local_bucket map_key ordered_bits packed_buckets params valid_items weigh
//! provides: clear count

// A histogram takes two passes: `clear` and `count`. Each workgroup counts in its own buckets first.
//
// If there are too many for that, each of its own stands for one that a sample of its keys falls in. Those are likely
// to be the common ones, for which atomics on the output would queue. With PACKS, the others have narrow counters.

const ALL_FIT = LOCAL_BUCKETS == BUCKETS;

var<workgroup> cached: array<atomic<u32>, LOCAL_BUCKETS>;

fn slot_of(bucket: u32) -> u32 {
    return select(((bucket * 0x9e3779b1u) >> 16u) % LOCAL_BUCKETS, bucket, ALL_FIT);
}

fn bucket_in(slot: u32) -> u32 {
    if ALL_FIT {
        return slot;
    } else {
        return atomicLoad(&cached[slot]);
    }
}

// The samples are spread over the elements from `first` to `end`.
fn choose_cached(thread: Thread, first: u32, end: u32) {
    let index = min(first + thread.index * max((end - first) / THREADS, 1u), params.len - 1u);
    let bucket = ordered_bits(map_key(input_load(index), index)).x;
    atomicExchange(&cached[slot_of(bucket)], bucket);
    workgroupBarrier();
}

fn clear(thread: Thread, group: vec3<u32>) {
    for (var bucket = group.x * THREADS + thread.index; bucket < bucket_count(); bucket += bucket_threads()) {
        clear_bucket(false, bucket);
    }
}

fn count_key(thread: Thread, bucket: u32, is_cached: bool, weight: u32) {
    if ALL_FIT || is_cached {
        add_to_bucket(thread, true, slot_of(bucket), weight);
    } else if PACKS & (bucket < packed_buckets()) {
        count_packed(thread, bucket);
    } else {
        add_to_bucket(thread, false, bucket, weight);
    }
}

// Drivers would move a load that only one condition needs into that, and then wait for each in turn. So the cache
// is asked about all keys at once, and keys past the end add a weight of zero.
fn count_tile(thread: Thread, tile: u32) {
    let first = tile * TILE_LEN + thread.index;
    let valid = valid_items(thread, first, params.len);
    var keys: array<Key, ITEMS_PER_THREAD>;
    var weights: array<u32, ITEMS_PER_THREAD>;
    for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
        let index = min(first + unroll_stripe * ACTIVE_THREADS, params.len - 1u);
        let element = input_load(index);
        keys[unroll_stripe] = map_key(element, index);
        weights[unroll_stripe] = weigh(element, index);
    }
    // This keeps drivers from waiting for the first loads before they start the last.
    workgroupBarrier();
    var are_cached = 0u;
    if !ALL_FIT {
        for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
            let bucket = ordered_bits(keys[unroll_stripe]).x;
            are_cached |= u32(bucket_in(slot_of(bucket)) == bucket) << (unroll_stripe % 32u);
        }
    }
    for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
        let bucket = ordered_bits(keys[unroll_stripe]).x;
        let is_there = unroll_stripe * ACTIVE_THREADS < valid;
        if ALL_FIT & HAS_WEIGHTS {
            count_key(thread, bucket, true, select(0u, weights[unroll_stripe], is_there));
        } else if is_there {
            count_key(thread, bucket, (are_cached & (1u << (unroll_stripe % 32u))) != 0u, weights[unroll_stripe]);
        }
    }
}

fn count(thread: Thread, group: vec3<u32>) {
    let slots = select(LOCAL_BUCKETS, bucket_count(), ALL_FIT);
    for (var slot = thread.index; slot < slots; slot += THREADS) {
        clear_bucket(true, slot);
        if !ALL_FIT {
            atomicExchange(&cached[slot], 0xffffffffu);
        }
    }
    if PACKS {
        clear_packed(thread);
    }
    workgroupBarrier();
    let end = first_tile(group.x + 1u);
    if !ALL_FIT {
        choose_cached(thread, first_tile(group.x) * TILE_LEN, min(end * TILE_LEN, params.len));
    }
    for (var tile = first_tile(group.x); tile < end; tile++) {
        count_tile(thread, tile);
    }
    workgroupBarrier();
    for (var slot = thread.index; slot < slots; slot += THREADS) {
        let found = local_bucket(slot);
        if found != 0u {
            add_to_bucket(thread, false, bucket_in(slot), found);
        }
    }
    if PACKS {
        flush_packed(thread);
    }
}
