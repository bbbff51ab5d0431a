//! needs: Carry InputWords Value carry_of input_load restarts_at
//! provides: map_element load_element

// This is the source of a scan or a reduction.

// This applies the map, if there is one. The compiler replaces its body.
fn map_element(words: InputWords, index: u32) -> Value { return Value(); }

// This takes one element at a time, for what needn't be fast.
fn load_element(index: u32) -> Carry {
    return carry_of(map_element(input_load(index), index), restarts_at(index));
}
