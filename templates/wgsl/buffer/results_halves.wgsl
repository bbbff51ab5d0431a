// The output of a reduction whose results share words, which different threads may be writing.

@group(0) @binding(0) var<storage, read_write> output: array<atomic<u32>>;

fn store_result(index: u32, value: Value) {
    var words = encode(value);
    for (var unroll_half = 0u; unroll_half < OUTPUT_HALVES; unroll_half++) {
        let bits = (words[unroll_half / 2u] >> (unroll_half % 2u * 16u)) & 0xffffu;
        let half = index * OUTPUT_HALVES + unroll_half;
        atomicAnd(&output[half / 2u], ~(0xffffu << (half % 2u * 16u)));
        atomicOr(&output[half / 2u], bits << (half % 2u * 16u));
    }
}
