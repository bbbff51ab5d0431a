//! needs: CARRY_WORDS Carry CarryWords EMPTY PREFIX RECORD_WORDS STATE_WORDS THREADS TOTAL Thread from_words
//! needs: scratch tile_count to_words
//! provides: State Claim publish poll claimed clear_other_bank claimed_tile

// Tiles tell one another their states during a single pass.
//
// Scratch is a header and then a record for each tile, all RECORD_WORDS apart. A record has two
// banks, and runs alternate between them: each uses one and clears the other for the next run.

// Atomics are relaxed, so every word has the flag. The two high bits that this
// pushes out of each word of the value are collected in further words, fifteen pairs to a word.
const PAIRS_PER_WORD = 15u;

struct State {
    flag: u32,
    value: Carry,
}

struct Claim {
    tile: u32,
    bank: u32,
    stale_records: u32,
}

var<workgroup> claimed: Claim;

fn state_start(tile: u32, bank: u32) -> u32 {
    return (tile + 1u) * RECORD_WORDS + bank * (RECORD_WORDS / 2u);
}

fn state_word(value: Carry, number: u32) -> u32 {
    var words = to_words(value);
    var payload = array<u32, STATE_WORDS>();
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        let word = words[unroll_word];
        payload[unroll_word] = word;
        payload[CARRY_WORDS + unroll_word / PAIRS_PER_WORD] |=
            (word >> 30u) << (unroll_word % PAIRS_PER_WORD * 2u);
    }
    var chosen = 0u;
    for (var unroll_word = 0u; unroll_word < STATE_WORDS; unroll_word++) {
        chosen = select(chosen, payload[unroll_word], unroll_word == number);
    }
    return chosen;
}

// All threads of the tile's owner call this, with the same bits. A second owner could leave a mixture of values.
// A word to a thread makes it one write, and others see an exchange sooner than a store.
fn publish(thread: Thread, claim: Claim, flag: u32, value: Carry) {
    for (var unroll_turn = 0u; unroll_turn < (STATE_WORDS + THREADS - 1u) / THREADS; unroll_turn++) {
        let word = unroll_turn * THREADS + thread.index;
        if word < STATE_WORDS {
            let flagged = (state_word(value, word) << 2u) | flag;
            atomicExchange(&scratch[state_start(claim.tile, claim.bank) + word], flagged);
        }
    }
}

// A state whose words disagree on the flag is still being written, and reads as EMPTY.
fn poll(tile: u32, bank: u32) -> State {
    let start = state_start(tile, bank);
    var flag = TOTAL | PREFIX;
    var payload: array<u32, STATE_WORDS>;
    for (var unroll_word = 0u; unroll_word < STATE_WORDS; unroll_word++) {
        let word = atomicLoad(&scratch[start + unroll_word]);
        flag &= word;
        payload[unroll_word] = word >> 2u;
    }
    var words: CarryWords;
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        let pairs = payload[CARRY_WORDS + unroll_word / PAIRS_PER_WORD];
        words[unroll_word] = payload[unroll_word] | ((pairs >> (unroll_word % PAIRS_PER_WORD * 2u)) << 30u);
    }
    return State(flag, from_words(words));
}

// The last run may have been longer than this one, so a workgroup may have many records to clear.
// Iterations are kept few, because lavapipe 22 ends all loops after 65,535.
fn clear_other_bank(thread: Thread, claim: Claim) {
    let tiles = tile_count();
    for (var first = claim.tile; first < claim.stale_records; first += THREADS * tiles) {
        for (var unroll_turn = 0u; unroll_turn < STATE_WORDS; unroll_turn++) {
            let word = unroll_turn * THREADS + thread.index;
            let tile = first + word / STATE_WORDS * tiles;
            if tile < claim.stale_records {
                atomicStore(&scratch[state_start(tile, claim.bank ^ 1u) + word % STATE_WORDS], EMPTY);
            }
        }
    }
}

// With the tile read afresh, the driver can't keep every load's address in a register until the stores.
fn claimed_tile() -> u32 {
    return claimed.tile;
}
