//! needs: Carry RAKERS RAKER_PREFIXES RAKER_TOTALS THREADS Thread choose combine identity rake read_slot
//! needs: read_slot_word wave_scan write_slot write_slot_word
//! provides: scan_rakes before_raker

// The rakers scan their totals with a shuffle ladder. If their waves are narrow, each thread joins the pieces.
//
// NVIDIA's driver is slow with wave operations unless it can see that whole waves reach them.

// If not, the last wave may be short, and must learn the width from the first.
const WHOLE_WAVES = THREADS % 32u == 0u;

// Returns the rakers in a wave. A function can't see the built-ins, so it counts.
fn scan_rakes(local_index: u32, count: u32) -> u32 {
    let lanes = countOneBits(subgroupBallot(true).x);
    var lane = local_index & (lanes - 1u);
    if !WHOLE_WAVES {
        lane = local_index - subgroupBroadcastFirst(local_index);
    }
    if subgroupBroadcastFirst(local_index) < RAKERS {
        var total = identity();
        if local_index < RAKERS {
            total = rake(local_index, count);
        }
        let inclusive = wave_scan(Thread(local_index, lane, lanes, lanes), total, RAKERS);
        if local_index < RAKERS {
            write_slot(RAKER_PREFIXES + local_index + 1u, inclusive);
        }
        if local_index == 0u {
            write_slot(RAKER_PREFIXES, identity());
            if !WHOLE_WAVES {
                write_slot_word(RAKER_TOTALS, 0u, lanes);
            }
        }
    }
    workgroupBarrier();
    if WHOLE_WAVES {
        return lanes;
    } else {
        return read_slot_word(RAKER_TOTALS, 0u);
    }
}

fn before_raker(raker: u32, lanes: u32) -> Carry {
    let in_wave = read_slot(RAKER_PREFIXES + raker);
    if lanes >= RAKERS {
        return in_wave;
    }
    var prefix = identity();
    for (var end = lanes; end < RAKERS; end += lanes) {
        prefix = choose(prefix, combine(prefix, read_slot(RAKER_PREFIXES + end)), end < raker);
    }
    return combine(prefix, in_wave);
}
