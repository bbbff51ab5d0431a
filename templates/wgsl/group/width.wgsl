//! needs: MAX_WAVE MIN_WAVE THREADS
//! provides: wave_width

// Counts a wave's lanes, because a driver may run narrower waves than it reports.

var<workgroup> first_wave_lanes: u32;

// All threads call this. The last wave may be short, and must then learn the width from the first.
fn wave_width(index: u32) -> u32 {
    let counts = countOneBits(subgroupBallot(true));
    let lanes = counts.x + counts.y + counts.z + counts.w;
    if THREADS % MAX_WAVE == 0u {
        return lanes;
    } else {
        if index == 0u {
            first_wave_lanes = lanes;
        }
        workgroupBarrier();
        // The first wave is short too, if it is the only one.
        return 2u << firstLeadingBit(max(first_wave_lanes, MIN_WAVE) - 1u);
    }
}
