//! needs: CARRY_WORDS SLOTS
//! provides: read_slot_word write_slot_word

// A kernel keeps carries in these slots.

var<workgroup> exchange: array<array<u32, SLOTS>, CARRY_WORDS>;

fn read_slot_word(slot: u32, word: u32) -> u32 { return exchange[word][slot]; }
fn write_slot_word(slot: u32, word: u32, bits: u32) { exchange[word][slot] = bits; }
