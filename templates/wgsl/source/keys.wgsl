//! needs: INPUT_WORDS InputWords input_load
//! provides: KEY_WORDS Key load_key

// This is the source of a sort or a histogram.

const KEY_WORDS = INPUT_WORDS;

alias Key = InputWords;

fn load_key(index: u32) -> Key { return input_load(index); }
