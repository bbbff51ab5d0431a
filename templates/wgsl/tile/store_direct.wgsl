//! needs: OUTPUT_HALVES THREAD_OUTPUT_WORDS Thread ThreadOutput block_start params store_near_end valid_items
//! needs: words_in
//! provides: store_round

// Each thread stores its own items.

fn store_round(thread: Thread, first: u32, results: ThreadOutput) {
    let start = words_in(block_start(thread, first), OUTPUT_HALVES);
    let valid = valid_items(thread, start, words_in(params.len, OUTPUT_HALVES));
    var words = results;
    for (var unroll_word = 0u; unroll_word < THREAD_OUTPUT_WORDS; unroll_word++) {
        if unroll_word < valid {
            store_near_end(start + unroll_word, words[unroll_word]);
        }
    }
}
