//! needs: ACTIVE_THREADS EMPTY MAX_POLLS PREFIX Progress Thread choose claimed_tile combine identity poll
//! needs: workgroup_scan
//! provides: look_back saw_delay

// Looks back at all earlier tiles at once, of which each thread has a few in a row.

// This is twice the first tile that counts, plus one if nothing comes before that. It is zero if all were on time.
var<workgroup> horizon: atomic<u32>;

// Says whether the last look-back waited in vain, or met a tile that did.
fn saw_delay() -> bool { return atomicLoad(&horizon) != 0u; }

fn look_back(thread: Thread, bank: u32, unseen: u32) -> Progress {
    let is_retry = unseen < claimed_tile();
    if thread.index == 0u {
        atomicExchange(&horizon, u32(is_retry));
    }
    workgroupBarrier();
    let share = (unseen + ACTIVE_THREADS - 1u) / ACTIVE_THREADS;
    let first = thread.index * share;
    var left = min(first + share, unseen);
    var total = identity();
    // Once a tile has been late, it is quicker not to wait for the others.
    var patience = select(MAX_POLLS, 1u, is_retry);
    var has_prefix = false;
    while (left > first) & (patience > 0u) & !has_prefix {
        let state = poll(left - 1u, bank);
        let is_ready = state.flag != EMPTY;
        total = choose(total, combine(state.value, total), is_ready);
        left -= u32(is_ready);
        patience -= u32(!is_ready);
        has_prefix = state.flag == PREFIX;
    }
    if (left > first) | has_prefix {
        atomicMax(&horizon, 2u * left + u32(has_prefix));
    }
    workgroupBarrier();
    let reached = atomicLoad(&horizon);
    let counted = choose(identity(), total, first + share > reached / 2u);
    return Progress(workgroup_scan(thread, counted).total, select(reached / 2u, 0u, reached % 2u == 1u));
}
