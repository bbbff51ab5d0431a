//! needs: CALLS OutputWords Thread element_index flags_word input_load lanes_set_word output_store params
//! needs: values_load values_out_store wave_call
//! provides: call repeat

// A lane is active if its flag isn't zero. Lanes with the same flag have the same mask.

// The mask comes from the buffer, so that it owes nothing to wave operations. It has inactive lanes too, past the end.
fn mask_of(thread: Thread, index: u32) -> vec4<u32> {
    var mask = array<u32, 4>();
    for (var lane = 0u; lane < thread.width; lane++) {
        let other = min(index - thread.lane + lane, params.len - 1u);
        mask[lane / 32u] |= u32(flags_word(other) == flags_word(index)) << (lane % 32u);
    }
    return vec4(mask[0], mask[1], mask[2], mask[3]);
}

fn call(thread: Thread, group: vec3<u32>) {
    let index = element_index(thread.index, group);
    if index < params.len {
        lanes_set_word(index, thread.lane);
        if flags_word(index) != 0u {
            let mask = mask_of(thread, index);
            let first = wave_call(input_load(index), mask);
            let second = wave_call(values_load(index), mask);
            output_store(index, first);
            values_out_store(index, second);
        }
    }
}

fn repeat(thread: Thread, group: vec3<u32>) {
    let index = element_index(thread.index, group);
    if index < params.len && flags_word(index) != 0u {
        let mask = mask_of(thread, index);
        var words = input_load(index);
        var result = OutputWords();
        for (var round = 0u; round < CALLS; round++) {
            result = wave_call(words, mask);
            words[0] ^= result[0] & 1u;
        }
        output_store(index, result);
    }
}
