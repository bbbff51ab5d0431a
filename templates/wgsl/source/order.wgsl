//! needs: REVERSE
//! provides: placed

// Returns where the thing of this number in scan order lies, among `count` things in memory.
fn placed(number: u32, count: u32) -> u32 {
    if REVERSE {
        return count - 1u - number;
    } else {
        return number;
    }
}
