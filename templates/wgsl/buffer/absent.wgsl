//! needs: Words
//! provides: word set_word store

// This stands in for a buffer that the kernel doesn't have, which only code under a false constant uses.

fn word(index: u32) -> u32 { return 0u; }
fn set_word(index: u32, bits: u32) {}
fn store(index: u32, element: Words) {}
