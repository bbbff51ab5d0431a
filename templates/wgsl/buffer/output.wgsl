@group(0) @binding(0) var<storage, read_write> output: array<u32>;

fn load_output(index: u32) -> u32 { return output[index]; }
fn store_word(index: u32, word: u32) { output[index] = word; }
