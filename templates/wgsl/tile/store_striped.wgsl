//! needs: ACTIVE_THREADS OUTPUT_HALVES OUTPUT_SLICE THREAD_OUTPUT_WORDS Thread ThreadOutput is_active
//! needs: output_set_word params placed store_near_end stripe_start valid_items words_in
//! provides: store_round

// Stores a round by turning its blocks back into stripes, as `load_striped.wgsl` describes them.

const STORERS_PER_STRIPE = ACTIVE_THREADS / OUTPUT_SLICE;
const STORED_STRIPE_GAP = STORERS_PER_STRIPE * THREAD_OUTPUT_WORDS;

// The compiler makes this one array with `staging`, if they have the same shape.
var<workgroup> output_staging: array<array<array<u32, (OUTPUT_SLICE | 1u)>, STORERS_PER_STRIPE>, OUTPUT_SLICE>;

// `start` is this thread's word in the first stripe.
fn store_staged(thread: Thread, start: u32) {
    let valid = valid_items(thread, start, words_in(params.len, OUTPUT_HALVES));
    let owner = thread.index / OUTPUT_SLICE;
    let word = thread.index % OUTPUT_SLICE;
    if valid > (OUTPUT_SLICE - 1u) * STORED_STRIPE_GAP + OUTPUT_HALVES % 2u {
        for (var unroll_stripe = 0u; unroll_stripe < OUTPUT_SLICE; unroll_stripe++) {
            output_set_word(start + unroll_stripe * STORED_STRIPE_GAP, output_staging[unroll_stripe][owner][word]);
        }
    } else {
        for (var stripe = 0u; stripe * STORED_STRIPE_GAP < valid; stripe++) {
            store_near_end(start + stripe * STORED_STRIPE_GAP, output_staging[stripe][owner][word]);
        }
    }
}

fn store_round(thread: Thread, first: u32, results: ThreadOutput) {
    var words = results;
    for (var unroll_slice = 0u; unroll_slice < THREAD_OUTPUT_WORDS; unroll_slice += OUTPUT_SLICE) {
        if is_active(thread) {
            let stripe = placed(thread.index, ACTIVE_THREADS) / STORERS_PER_STRIPE;
            let owner = placed(thread.index, ACTIVE_THREADS) % STORERS_PER_STRIPE;
            for (var unroll_word = 0u; unroll_word < OUTPUT_SLICE; unroll_word++) {
                output_staging[stripe][owner][unroll_word] = words[unroll_slice + unroll_word];
            }
        }
        workgroupBarrier();
        store_staged(thread, words_in(first, OUTPUT_HALVES) + stripe_start(thread, OUTPUT_SLICE, THREAD_OUTPUT_WORDS) + unroll_slice);
        workgroupBarrier();
    }
}
