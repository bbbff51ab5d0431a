// Each thread stores its own run.

fn store_round(thread: Thread, first: u32, results: OutputRun) {
    let start = words_in(run_start(thread, first), OUTPUT_HALVES);
    let left = room(thread, start, words_in(params.len, OUTPUT_HALVES));
    var words = results;
    for (var unroll_word = 0u; unroll_word < OUTPUT_RUN_WORDS; unroll_word++) {
        if unroll_word < left {
            store_near_end(start + unroll_word, words[unroll_word]);
        }
    }
}
