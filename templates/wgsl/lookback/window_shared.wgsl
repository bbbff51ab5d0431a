//! needs: EMPTY MAX_POLLS PREFIX Progress State Thread WINDOW choose combine identity poll read_slot write_slot
//! provides: look_back

// Looks back without wave operations, a tile to a thread. The result is valid in thread 0.

var<workgroup> window_flags: array<u32, WINDOW>;

fn look_back(thread: Thread, bank: u32, unseen: u32) -> Progress {
    if thread.index < WINDOW {
        var state = State(EMPTY, identity());
        if thread.index < unseen {
            for (var polls = 0u; polls < MAX_POLLS && state.flag == EMPTY; polls++) {
                state = poll(unseen - 1u - thread.index, bank);
            }
        }
        window_flags[thread.index] = state.flag;
        write_slot(thread.index, state.value);
    }
    workgroupBarrier();
    var progress = Progress(identity(), unseen);
    if thread.index == 0u {
        var open = true;
        for (var unroll_slot = 0u; unroll_slot < WINDOW; unroll_slot++) {
            let flag = window_flags[unroll_slot];
            open &= flag != EMPTY;
            progress.total = choose(progress.total, combine(read_slot(unroll_slot), progress.total), open);
            progress.unseen -= select(0u, select(1u, progress.unseen, flag == PREFIX), open);
            open &= flag != PREFIX;
        }
    }
    workgroupBarrier();
    return progress;
}
