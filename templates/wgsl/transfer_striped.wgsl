// Moves a round between the buffer and its threads, in the way that memory is fastest: neighbouring
// threads touch neighbouring words. These stripes become runs in workgroup memory.
//
// HOLDERS is a multiple of RUN_WORDS, so a stripe is a whole number of runs. Then both views of
// `staging` are one place for each thread plus a constant index. That matters because wgpu and
// browsers clamp every other index, and the driver would keep each result in a register.

const RUNS_PER_STRIPE = HOLDERS / RUN_WORDS;

// Runs lie an odd number of words apart, so that they start in different banks.
var<workgroup> staging: array<array<array<u32, (RUN_WORDS | 1u)>, RUNS_PER_STRIPE>, RUN_WORDS>;

fn load_round(thread: Thread, first: u32) -> RunWords {
    let start = first * ELEMENT_WORDS + thread.index;
    let room = words_left(thread, start);
    var stripes = RunWords();
    for (var unroll_stripe = 0u; unroll_stripe < RUN_WORDS; unroll_stripe++) {
        if unroll_stripe * HOLDERS < room {
            stripes[unroll_stripe] = load_word(start + unroll_stripe * HOLDERS);
        }
    }
    return stripes;
}

// The caller must pass a barrier before it uses `staging` again.
fn own_run(thread: Thread, loaded: RunWords) -> RunWords {
    var words = loaded;
    if thread.index < HOLDERS {
        let run = thread.index / RUN_WORDS;
        let word = thread.index % RUN_WORDS;
        for (var unroll_stripe = 0u; unroll_stripe < RUN_WORDS; unroll_stripe++) {
            staging[unroll_stripe][run][word] = words[unroll_stripe];
        }
    }
    workgroupBarrier();
    if thread.index < HOLDERS {
        let stripe = thread.index / RUNS_PER_STRIPE;
        let run = thread.index % RUNS_PER_STRIPE;
        for (var unroll_word = 0u; unroll_word < RUN_WORDS; unroll_word++) {
            words[unroll_word] = staging[stripe][run][unroll_word];
        }
    }
    return words;
}

fn store_round(thread: Thread, first: u32, results: RunWords) {
    var words = results;
    if thread.index < HOLDERS {
        let stripe = thread.index / RUNS_PER_STRIPE;
        let run = thread.index % RUNS_PER_STRIPE;
        for (var unroll_word = 0u; unroll_word < RUN_WORDS; unroll_word++) {
            staging[stripe][run][unroll_word] = words[unroll_word];
        }
    }
    workgroupBarrier();
    let start = first * ELEMENT_WORDS + thread.index;
    let room = words_left(thread, start);
    let run = thread.index / RUN_WORDS;
    let word = thread.index % RUN_WORDS;
    if room > (RUN_WORDS - 1u) * HOLDERS {
        for (var unroll_stripe = 0u; unroll_stripe < RUN_WORDS; unroll_stripe++) {
            store_word(start + unroll_stripe * HOLDERS, staging[unroll_stripe][run][word]);
        }
    } else {
        for (var stripe = 0u; stripe * HOLDERS < room; stripe++) {
            store_word(start + stripe * HOLDERS, staging[stripe][run][word]);
        }
    }
    workgroupBarrier();
}
