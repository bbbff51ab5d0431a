@group(0) @binding(0) var<storage, read> input: array<u32>;

fn load_word(index: u32) -> u32 { return input[index]; }
