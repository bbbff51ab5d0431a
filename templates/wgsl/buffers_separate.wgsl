// The compiler numbers the bindings, here and in the other templates.

@group(0) @binding(0) var<storage, read> input: array<u32>;
@group(0) @binding(0) var<storage, read_write> output: array<u32>;

fn load_word(index: u32) -> u32 { return input[index]; }
fn store_word(index: u32, word: u32) { output[index] = word; }
