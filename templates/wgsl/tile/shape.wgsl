// A tile is made of ROUNDS rounds. In a round, each of the first HOLDERS threads combines a run of RUN
// consecutive elements. Tiles, rounds, threads and a run's items are numbered in scan order. With
// REVERSE, that is from the end of the buffer, so the tile that isn't full comes first.

const INPUT_RUN_WORDS = (RUN * INPUT_HALVES + 1u) / 2u;

alias InputRun = array<u32, INPUT_RUN_WORDS>;
alias Run = array<Value, RUN>;

// Where, among `count` things in memory, the one of this number lies.
fn placed(number: u32, count: u32) -> u32 {
    if REVERSE {
        return count - 1u - number;
    } else {
        return number;
    }
}

// The lowest index in a round. Functions that take a round take this, as `first`.
fn round_start(tile: u32, round: u32) -> u32 {
    if REVERSE {
        return placed(tile * ROUNDS + round, tile_count() * ROUNDS) * ROUND_LEN;
    } else {
        return tile * TILE_LEN + round * ROUND_LEN;
    }
}

// The lowest index in this thread's run.
fn run_start(thread: Thread, first: u32) -> u32 {
    return first + placed(thread.index, HOLDERS) * RUN;
}

// What loads give for this word of an element past the end. Where they can, that is the identity.
fn filler_word(word: u32) -> u32 {
    var filler = 0u;
    if FILLED {
        var words = identity_words();
        for (var unroll_word = 0u; unroll_word < ELEMENT_WORDS; unroll_word++) {
            filler = select(filler, words[unroll_word], unroll_word == word);
        }
    }
    return filler;
}
