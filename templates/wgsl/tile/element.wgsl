// One element at a time, for what needn't be fast.

// A boundary lies before the element whose flag is set. A reverse scan restarts on its other side.
const BOUNDARY_SHIFT = u32(REVERSE);

// Whether a segment or a row begins with this element, in scan order.
fn restarts_at(index: u32) -> bool {
    let boundary = index + BOUNDARY_SHIFT;
    var restarts = false;
    if SEGMENTED {
        restarts = boundary < params.len && flags_word(boundary) != 0u;
    }
    if ROWS {
        restarts |= boundary % row_width() == 0u;
    }
    return restarts;
}

fn load_element(index: u32) -> Carry {
    return carry_of(read_input(input_load(index), index), restarts_at(index));
}

fn after_init(value: Value) -> Value {
    if HAS_INIT {
        return operate(decode(init_words()), value);
    } else {
        return value;
    }
}
