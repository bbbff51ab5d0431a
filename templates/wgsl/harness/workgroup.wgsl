//! needs: CALLS Element Thread element_index identity input_load leave output_store pack params public_call
//! needs: second_call totals_store unpack values_load values_out_store
//! provides: call repeat

// Threads past the end bring the identity.
fn operands(index: u32) -> array<Element, 2> {
    if index < params.len {
        return array(unpack(input_load(index)), unpack(values_load(index)));
    }
    return array(leave(identity()), leave(identity()));
}

// Each kind of call follows each other kind, with no barrier between them.
fn call(thread: Thread, group: vec3<u32>) {
    let index = element_index(thread.index, group);
    let given = operands(index);
    var first = given[0];
    var second = given;
    for (var round = 0u; round < 2u; round++) {
        second[0] = public_call(given[1], thread.index);
        first = public_call(given[0], thread.index);
        second = second_call(given[1], thread.index);
    }
    if index < params.len {
        output_store(index, pack(first));
        values_out_store(index, pack(second[0]));
        totals_store(index, pack(second[1]));
    }
}

fn repeat(thread: Thread, group: vec3<u32>) {
    let index = element_index(thread.index, group);
    var value = operands(index)[0];
    for (var round = 0u; round < CALLS / 4u; round++) {
        for (var unroll_call = 0u; unroll_call < 4u; unroll_call++) {
            value = public_call(value, thread.index);
        }
    }
    if index < params.len {
        output_store(index, pack(value));
    }
}
