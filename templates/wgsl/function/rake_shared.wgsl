//! needs: Carry RAKERS RAKER_PREFIXES RAKER_TOTALS Scanned choose combine identity rake read_slot write_slot
//! provides: scan_rakes before_raker

// Without wave operations, each raker goes through the totals of all.

fn scan_rakes(local_index: u32, count: u32) -> u32 {
    if local_index < RAKERS {
        write_slot(RAKER_TOTALS + local_index, rake(local_index, count));
    }
    workgroupBarrier();
    if local_index < RAKERS {
        var scanned = Scanned(identity(), identity());
        for (var unroll_raker = 0u; unroll_raker < RAKERS; unroll_raker++) {
            scanned.prefix = choose(scanned.prefix, scanned.total, unroll_raker == local_index);
            scanned.total = combine(scanned.total, read_slot(RAKER_TOTALS + unroll_raker));
        }
        write_slot(RAKER_PREFIXES + local_index, scanned.prefix);
        if local_index == 0u {
            write_slot(RAKER_PREFIXES + RAKERS, scanned.total);
        }
    }
    workgroupBarrier();
    return RAKERS;
}

fn before_raker(raker: u32, lanes: u32) -> Carry {
    return read_slot(RAKER_PREFIXES + raker);
}
