//! needs: ACTIVE_THREADS OUTPUT_HALVES THREAD_OUTPUT_WORDS Thread ThreadOutput is_active output_set_word params
//! needs: placed store_near_end valid_items words_in
//! provides: store_round

// Stores a round by turning its blocks back into stripes, as `load_striped.wgsl` describes them.

const STORERS_PER_STRIPE = ACTIVE_THREADS / THREAD_OUTPUT_WORDS;

// The compiler makes this one array with `staging`, if they have the same shape.
var<workgroup> output_staging: array<array<array<u32, (THREAD_OUTPUT_WORDS | 1u)>, STORERS_PER_STRIPE>, THREAD_OUTPUT_WORDS>;

fn store_round(thread: Thread, first: u32, results: ThreadOutput) {
    var words = results;
    if is_active(thread) {
        let stripe = placed(thread.index, ACTIVE_THREADS) / STORERS_PER_STRIPE;
        let owner = placed(thread.index, ACTIVE_THREADS) % STORERS_PER_STRIPE;
        for (var unroll_word = 0u; unroll_word < THREAD_OUTPUT_WORDS; unroll_word++) {
            output_staging[stripe][owner][unroll_word] = words[unroll_word];
        }
    }
    workgroupBarrier();
    let start = words_in(first, OUTPUT_HALVES) + thread.index;
    let valid = valid_items(thread, start, words_in(params.len, OUTPUT_HALVES));
    let owner = thread.index / THREAD_OUTPUT_WORDS;
    let word = thread.index % THREAD_OUTPUT_WORDS;
    if valid > (THREAD_OUTPUT_WORDS - 1u) * ACTIVE_THREADS + OUTPUT_HALVES % 2u {
        for (var unroll_stripe = 0u; unroll_stripe < THREAD_OUTPUT_WORDS; unroll_stripe++) {
            output_set_word(start + unroll_stripe * ACTIVE_THREADS, output_staging[unroll_stripe][owner][word]);
        }
    } else {
        for (var stripe = 0u; stripe * ACTIVE_THREADS < valid; stripe++) {
            store_near_end(start + stripe * ACTIVE_THREADS, output_staging[stripe][owner][word]);
        }
    }
    workgroupBarrier();
}
