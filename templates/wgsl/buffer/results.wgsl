// The output of a reduction.

@group(0) @binding(0) var<storage, read_write> output: array<u32>;

fn store_result(index: u32, value: Value) {
    var words = encode(value);
    for (var unroll_word = 0u; unroll_word < OUTPUT_WORDS; unroll_word++) {
        output[index * OUTPUT_WORDS + unroll_word] = words[unroll_word];
    }
}
