//! needs: CARRY_WORDS Carry CarryWords from_words read_slot_word to_words write_slot_word
//! provides: Scanned write_slot read_slot

// A workgroup's scan passes values through slots in workgroup memory.
//
// A function that uses the slots is called by all threads, and has a barrier after its last read.
// So such functions can follow one another in any order.

struct Scanned {
    // This combines the threads before this one.
    prefix: Carry,
    // This combines the first ACTIVE_THREADS threads, and is the same in all.
    total: Carry,
}

fn write_slot(slot: u32, value: Carry) {
    var words = to_words(value);
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        write_slot_word(slot, unroll_word, words[unroll_word]);
    }
}

fn read_slot(slot: u32) -> Carry {
    var words: CarryWords;
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        words[unroll_word] = read_slot_word(slot, unroll_word);
    }
    return from_words(words);
}
