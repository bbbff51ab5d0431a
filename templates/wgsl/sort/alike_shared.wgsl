//! needs: Keys Thread
//! provides: has_one_digit

// Without wave operations, it would take every tile a barrier to find out.
fn has_one_digit(thread: Thread, keys: ptr<function, Keys>, is_full: bool) -> bool {
    return false;
}
