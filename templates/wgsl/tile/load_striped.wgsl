//! needs: ACTIVE_THREADS INPUT_HALVES INPUT_SLICE INPUT_WORDS THREAD_INPUT_WORDS Thread ThreadInput filler_word
//! needs: input_word is_active params placed stripe_start valid_items words_in
//! provides: load_round to_blocked

// Loads a round in the way that memory is fastest: neighbouring threads read neighbouring words.
// Workgroup memory turns this striped arrangement into a blocked one.
// A long block passes through there in slices, and then a stripe has one slice of each of its blocks.
//
// ACTIVE_THREADS is a multiple of a slice's words, so a stripe is a whole number of slices. Then both views of
// the array are one place for each thread plus a constant index. That matters because wgpu and
// browsers clamp every other index, and the driver would keep each result in a register.

const LOADERS_PER_STRIPE = ACTIVE_THREADS / INPUT_SLICE;

// Slices lie an odd number of words apart, so that they start in different banks.
var<workgroup> staging: array<array<array<u32, (INPUT_SLICE | 1u)>, LOADERS_PER_STRIPE>, INPUT_SLICE>;

fn load_round(thread: Thread, first: u32) -> ThreadInput {
    let place = stripe_start(thread, INPUT_SLICE, THREAD_INPUT_WORDS);
    let start = words_in(first, INPUT_HALVES) + place;
    let valid = valid_items(thread, start, words_in(params.len, INPUT_HALVES));
    var stripes: ThreadInput;
    for (var unroll_slice = 0u; unroll_slice < THREAD_INPUT_WORDS; unroll_slice += INPUT_SLICE) {
        // In one slice, all of a thread's stripes fall on the same word of their elements.
        let filler = filler_word((place + unroll_slice % INPUT_WORDS) % INPUT_WORDS);
        for (var unroll_stripe = 0u; unroll_stripe < INPUT_SLICE; unroll_stripe++) {
            let offset = unroll_stripe * LOADERS_PER_STRIPE * THREAD_INPUT_WORDS + unroll_slice;
            stripes[unroll_slice + unroll_stripe] = filler;
            if offset < valid {
                stripes[unroll_slice + unroll_stripe] = input_word(start + offset);
            }
        }
    }
    return stripes;
}

// The caller must pass a barrier before it uses `staging` again.
fn to_blocked(thread: Thread, loaded: ThreadInput) -> ThreadInput {
    var words = loaded;
    for (var unroll_slice = 0u; unroll_slice < THREAD_INPUT_WORDS; unroll_slice += INPUT_SLICE) {
        if unroll_slice > 0u {
            workgroupBarrier();
        }
        if is_active(thread) {
            let owner = thread.index / INPUT_SLICE;
            let word = thread.index % INPUT_SLICE;
            for (var unroll_stripe = 0u; unroll_stripe < INPUT_SLICE; unroll_stripe++) {
                staging[unroll_stripe][owner][word] = words[unroll_slice + unroll_stripe];
            }
        }
        workgroupBarrier();
        let place = min(placed(thread.index, ACTIVE_THREADS), ACTIVE_THREADS - 1u);
        let stripe = place / LOADERS_PER_STRIPE;
        let owner = place % LOADERS_PER_STRIPE;
        for (var unroll_word = 0u; unroll_word < INPUT_SLICE; unroll_word++) {
            words[unroll_slice + unroll_word] = staging[stripe][owner][unroll_word];
        }
    }
    return words;
}
