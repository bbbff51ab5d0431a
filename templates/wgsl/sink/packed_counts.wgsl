//! needs: COUNTERS_PER_WORD PACKED_WORDS THREADS Thread add_to_bucket bucket_count
//! provides: packed_buckets clear_packed count_packed flush_packed

// These are a workgroup's own counts of the first buckets, several to a word. Neighbours are in different words.
//
// A full counter wraps around, and carries into the next of its word. The thread that causes that sees it in what the
// word held, and makes up for both in the output. So every order of threads gives the same sums.

const COUNTER_BITS = 32u / COUNTERS_PER_WORD;
const FULL_COUNTER = (1u << COUNTER_BITS) - 1u;

var<workgroup> packed_counts: array<atomic<u32>, PACKED_WORDS>;

fn packed_buckets() -> u32 { return min(PACKED_WORDS * COUNTERS_PER_WORD, bucket_count()); }

fn clear_packed(thread: Thread) {
    for (var word = thread.index; word < PACKED_WORDS; word += THREADS) {
        atomicExchange(&packed_counts[word], 0u);
    }
}

fn count_packed(thread: Thread, bucket: u32) {
    let shift = bucket / PACKED_WORDS * COUNTER_BITS;
    var counters = atomicAdd(&packed_counts[bucket % PACKED_WORDS], 1u << shift) >> shift;
    if (counters & FULL_COUNTER) == FULL_COUNTER {
        add_to_bucket(thread, false, bucket, FULL_COUNTER + 1u);
        for (var next = bucket + PACKED_WORDS; next < packed_buckets(); next += PACKED_WORDS) {
            counters >>= COUNTER_BITS;
            let wraps = (counters & FULL_COUNTER) == FULL_COUNTER;
            add_to_bucket(thread, false, next, select(0xffffffffu, FULL_COUNTER, wraps));
            if !wraps {
                break;
            }
        }
    }
}

fn flush_packed(thread: Thread) {
    for (var word = thread.index; word < PACKED_WORDS; word += THREADS) {
        var counters = atomicLoad(&packed_counts[word]);
        for (var bucket = word; (counters != 0u) & (bucket < packed_buckets()); bucket += PACKED_WORDS) {
            if (counters & FULL_COUNTER) != 0u {
                add_to_bucket(thread, false, bucket, counters & FULL_COUNTER);
            }
            counters >>= COUNTER_BITS;
        }
    }
}
