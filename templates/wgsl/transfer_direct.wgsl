// Each thread loads and stores its own run. This is for workgroups too small to gain from stripes.

fn load_round(thread: Thread, first: u32) -> RunWords {
    let start = first * ELEMENT_WORDS + thread.index * RUN_WORDS;
    let room = words_left(thread, start);
    var words = RunWords();
    for (var unroll_word = 0u; unroll_word < RUN_WORDS; unroll_word++) {
        if unroll_word < room {
            words[unroll_word] = load_word(start + unroll_word);
        }
    }
    return words;
}

fn own_run(thread: Thread, loaded: RunWords) -> RunWords {
    return loaded;
}

fn store_round(thread: Thread, first: u32, results: RunWords) {
    let start = first * ELEMENT_WORDS + thread.index * RUN_WORDS;
    let room = words_left(thread, start);
    var words = results;
    for (var unroll_word = 0u; unroll_word < RUN_WORDS; unroll_word++) {
        if unroll_word < room {
            store_word(start + unroll_word, words[unroll_word]);
        }
    }
}
