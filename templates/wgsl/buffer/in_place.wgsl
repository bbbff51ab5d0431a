//! needs: output_word
//! provides: word

// The input is the output. A tile's thread stores only words that it loaded itself, so it needs no barrier.

fn word(index: u32) -> u32 { return output_word(index); }
