//! needs: ACTIVE_THREADS INPUT_HALVES INPUT_WORDS THREAD_INPUT_WORDS Thread ThreadInput filler_word input_word
//! needs: is_active params placed valid_items words_in
//! provides: load_round to_blocked

// Loads a round in the way that memory is fastest: neighbouring threads read neighbouring words.
// Workgroup memory turns this striped arrangement into a blocked one.
//
// ACTIVE_THREADS is a multiple of a block's words, so a stripe is a whole number of blocks. Then both views of
// the array are one place for each thread plus a constant index. That matters because wgpu and
// browsers clamp every other index, and the driver would keep each result in a register.

const LOADERS_PER_STRIPE = ACTIVE_THREADS / THREAD_INPUT_WORDS;

// Blocks lie an odd number of words apart, so that they start in different banks.
var<workgroup> staging: array<array<array<u32, (THREAD_INPUT_WORDS | 1u)>, LOADERS_PER_STRIPE>, THREAD_INPUT_WORDS>;

fn load_round(thread: Thread, first: u32) -> ThreadInput {
    let start = words_in(first, INPUT_HALVES) + thread.index;
    let valid = valid_items(thread, start, words_in(params.len, INPUT_HALVES));
    // All of a thread's stripes fall on the same word of their elements.
    let filler = filler_word(thread.index % INPUT_WORDS);
    var stripes: ThreadInput;
    for (var unroll_stripe = 0u; unroll_stripe < THREAD_INPUT_WORDS; unroll_stripe++) {
        stripes[unroll_stripe] = filler;
        if unroll_stripe * ACTIVE_THREADS < valid {
            stripes[unroll_stripe] = input_word(start + unroll_stripe * ACTIVE_THREADS);
        }
    }
    return stripes;
}

// The caller must pass a barrier before it uses `staging` again.
fn to_blocked(thread: Thread, loaded: ThreadInput) -> ThreadInput {
    var words = loaded;
    if is_active(thread) {
        let owner = thread.index / THREAD_INPUT_WORDS;
        let word = thread.index % THREAD_INPUT_WORDS;
        for (var unroll_stripe = 0u; unroll_stripe < THREAD_INPUT_WORDS; unroll_stripe++) {
            staging[unroll_stripe][owner][word] = words[unroll_stripe];
        }
    }
    workgroupBarrier();
    let place = min(placed(thread.index, ACTIVE_THREADS), ACTIVE_THREADS - 1u);
    let stripe = place / LOADERS_PER_STRIPE;
    let owner = place % LOADERS_PER_STRIPE;
    for (var unroll_word = 0u; unroll_word < THREAD_INPUT_WORDS; unroll_word++) {
        words[unroll_word] = staging[stripe][owner][unroll_word];
    }
    return words;
}
