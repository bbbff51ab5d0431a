//! needs: ACTIVE_THREADS ELEMENT_WORDS FILLED INPUT_HALVES ITEMS_PER_THREAD REVERSE ROUNDS ROUND_LEN TILE_LEN
//! needs: Thread Value identity_words placed tile_count
//! provides: THREAD_INPUT_WORDS ThreadInput Items round_start block_start stripe_start filler_word

// A tile is made of ROUNDS rounds. In a round, each of the first ACTIVE_THREADS threads has a block of ITEMS_PER_THREAD
// consecutive elements. Tiles, rounds, threads and items are numbered in scan order. With
// REVERSE, that is from the end of the buffer, so the tile that isn't full comes first.

const THREAD_INPUT_WORDS = (ITEMS_PER_THREAD * INPUT_HALVES + 1u) / 2u;

alias ThreadInput = array<u32, THREAD_INPUT_WORDS>;
alias Items = array<Value, ITEMS_PER_THREAD>;

// Returns the lowest index in a round. Functions that take a round take this, as `first`.
fn round_start(tile: u32, round: u32) -> u32 {
    if REVERSE {
        return placed(tile * ROUNDS + round, tile_count() * ROUNDS) * ROUND_LEN;
    } else {
        return tile * TILE_LEN + round * ROUND_LEN;
    }
}

// Returns the lowest index in this thread's block.
fn block_start(thread: Thread, first: u32) -> u32 {
    return first + placed(thread.index, ACTIVE_THREADS) * ITEMS_PER_THREAD;
}

// Returns this thread's word in a round's first stripe, where blocks of so many words go in slices. For whole blocks, the
// formula only costs operations.
fn stripe_start(thread: Thread, slice: u32, block: u32) -> u32 {
    return select(thread.index / slice * block + thread.index % slice, thread.index, slice == block);
}

// Returns what loads give for this word of an element past the end. Where they can, that is the identity.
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
