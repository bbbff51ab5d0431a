//! needs: INPUT_HALVES INPUT_WORDS THREAD_INPUT_WORDS Thread ThreadInput block_start filler_word input_word
//! needs: params valid_items words_in
//! provides: load_round to_blocked

// Each thread loads its own items. This is for tiles whose shape doesn't allow stripes.

fn load_round(thread: Thread, first: u32) -> ThreadInput {
    let start = words_in(block_start(thread, first), INPUT_HALVES);
    let valid = valid_items(thread, start, words_in(params.len, INPUT_HALVES));
    var words: ThreadInput;
    for (var unroll_word = 0u; unroll_word < THREAD_INPUT_WORDS; unroll_word++) {
        words[unroll_word] = filler_word(unroll_word % INPUT_WORDS);
        if unroll_word < valid {
            words[unroll_word] = input_word(start + unroll_word);
        }
    }
    return words;
}

fn to_blocked(thread: Thread, loaded: ThreadInput) -> ThreadInput {
    return loaded;
}
