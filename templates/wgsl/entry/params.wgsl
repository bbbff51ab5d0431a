//! needs: PUSH_CONSTANTS params
//! provides: touch_params

// Engines find the push constants by reflection, and refuse to set them for a pass that has none.
fn touch_params() {
    if PUSH_CONSTANTS {
        _ = params.len;
    }
}
