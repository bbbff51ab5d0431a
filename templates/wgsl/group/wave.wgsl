//! needs: CARRY_WORDS Carry Thread UNROLLS_WAVES WAVE_STEPS choose combine from_words to_words
//! provides: shuffle shuffle_up wave_scan

// Every lane of a wave takes part in these functions. The last wave may be short.

// Values travel as single words, because some drivers crash on shuffles of vectors.
fn shuffle(value: Carry, lane: u32) -> Carry {
    var words = to_words(value);
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        words[unroll_word] = subgroupShuffle(words[unroll_word], lane);
    }
    return from_words(words);
}

// The result is undefined in the first `gap` lanes.
fn shuffle_up(value: Carry, gap: u32) -> Carry {
    var words = to_words(value);
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        words[unroll_word] = subgroupShuffleUp(words[unroll_word], gap);
    }
    return from_words(words);
}

fn extended(thread: Thread, scanned: Carry, gap: u32) -> Carry {
    return choose(scanned, combine(shuffle_up(scanned, gap), scanned), thread.lane >= gap);
}

// The result is inclusive, and valid in the first `lanes` lanes.
fn wave_scan(thread: Thread, value: Carry, lanes: u32) -> Carry {
    var scanned = value;
    if UNROLLS_WAVES {
        for (var unroll_step = 0u; unroll_step < WAVE_STEPS; unroll_step++) {
            if (1u << unroll_step) < lanes {
                scanned = extended(thread, scanned, 1u << unroll_step);
            }
        }
    } else {
        for (var gap = 1u; gap < lanes; gap *= 2u) {
            scanned = extended(thread, scanned, gap);
        }
    }
    return scanned;
}
