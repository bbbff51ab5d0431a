//! needs: REVERSE
//! provides: placed

// Where, among `count` things in memory, the one of this number lies.
fn placed(number: u32, count: u32) -> u32 {
    if REVERSE {
        return count - 1u - number;
    } else {
        return number;
    }
}
