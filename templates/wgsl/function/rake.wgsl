//! needs: Carry RAKERS REDUCES SLICE_THREADS Scanned THREADS before_raker choose combine identity read_slot
//! needs: scan_rakes write_slot
//! provides: RAKER_TOTALS RAKER_PREFIXES rake group_scan

// In a workgroup function, each thread has one value, so it is cheapest to let a few do the work:
// each of RAKERS threads scans RAKE slots. If the slots can't hold every value, the threads go in slices.

const RAKE = (SLICE_THREADS + RAKERS - 1u) / RAKERS;
// The distance is odd, so that the rakers start in different banks.
const RAKE_STRIDE = RAKE | 1u;
const IS_EVEN = RAKERS * RAKE == SLICE_THREADS && THREADS % SLICE_THREADS == 0u;

// After the threads' slots come each raker's total, the prefix of each, and the total of all.
const RAKER_TOTALS = RAKERS * RAKE_STRIDE;
const RAKER_PREFIXES = RAKER_TOTALS + RAKERS;

// Leaves in each slot the prefix within its rake. `count` slots have values.
fn rake(raker: u32, count: u32) -> Carry {
    var values: array<Carry, RAKE>;
    for (var unroll_slot = 0u; unroll_slot < RAKE; unroll_slot++) {
        values[unroll_slot] = identity();
        if IS_EVEN || raker * RAKE + unroll_slot < count {
            values[unroll_slot] = read_slot(raker * RAKE_STRIDE + unroll_slot);
        }
    }
    var total = identity();
    for (var unroll_slot = 0u; unroll_slot < RAKE; unroll_slot++) {
        if !REDUCES {
            write_slot(raker * RAKE_STRIDE + unroll_slot, total);
        }
        total = combine(total, values[unroll_slot]);
    }
    return total;
}

// The prefix is right only for the slice's own threads.
fn scan_slice(value: Carry, local_index: u32, first: u32) -> Scanned {
    let is_own = SLICE_THREADS == THREADS || local_index - first < SLICE_THREADS;
    let raker = select(0u, (local_index - first) / RAKE, is_own);
    let slot = select(0u, raker * RAKE_STRIDE + (local_index - first) % RAKE, is_own);
    if is_own {
        write_slot(slot, value);
    }
    workgroupBarrier();
    let lanes = scan_rakes(local_index, min(THREADS - first, SLICE_THREADS));
    let scanned = Scanned(combine(before_raker(raker, lanes), read_slot(slot)), before_raker(RAKERS, lanes));
    workgroupBarrier();
    return scanned;
}

fn group_scan(value: Carry, local_index: u32) -> Scanned {
    if SLICE_THREADS == THREADS {
        return scan_slice(value, local_index, 0u);
    } else {
        var scanned = Scanned(identity(), identity());
        for (var first = 0u; first < THREADS; first += SLICE_THREADS) {
            let slice = scan_slice(value, local_index, first);
            scanned.prefix = choose(scanned.prefix, combine(scanned.total, slice.prefix), local_index >= first);
            scanned.total = combine(scanned.total, slice.total);
        }
        return scanned;
    }
}
