//! needs: Carry DOUBLINGS Scanned THREADS choose combine identity read_slot write_slot
//! provides: group_scan

// `bench` compares with this, the double-buffered Hillis–Steele scan that macro headers have.

fn group_scan(value: Carry, local_index: u32) -> Scanned {
    write_slot(local_index, value);
    workgroupBarrier();
    var own = value;
    for (var unroll_step = 0u; unroll_step < DOUBLINGS; unroll_step++) {
        let source = unroll_step % 2u * THREADS;
        if local_index >= 1u << unroll_step {
            own = combine(read_slot(source + local_index - (1u << unroll_step)), own);
        }
        write_slot(THREADS - source + local_index, own);
        workgroupBarrier();
    }
    let last = DOUBLINGS % 2u * THREADS;
    let prefix = choose(read_slot(last + max(local_index, 1u) - 1u), identity(), local_index == 0u);
    let scanned = Scanned(prefix, read_slot(last + THREADS - 1u));
    workgroupBarrier();
    return scanned;
}
