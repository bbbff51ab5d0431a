//! needs: SLOTS slots
//! provides: read_slot_word write_slot_word

// The functions `within workgroup` are built on `group_scan`.

fn read_slot_word(slot: u32, word: u32) -> u32 { return slots[word * SLOTS + slot]; }
fn write_slot_word(slot: u32, word: u32, bits: u32) { slots[word * SLOTS + slot] = bits; }
