// A thread stores only words that it loaded itself, so no barrier is needed between the two.

@group(0) @binding(0) var<storage, read_write> data: array<u32>;

fn load_word(index: u32) -> u32 { return data[index]; }
fn load_output(index: u32) -> u32 { return data[index]; }
fn store_word(index: u32, word: u32) { data[index] = word; }
