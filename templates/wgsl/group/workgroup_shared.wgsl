//! needs: ACTIVE_THREADS Carry Scanned TEAM_SIZE UNROLLS_TEAMS Thread combine identity is_active read_slot
//! needs: scan_teams write_slot
//! provides: workgroup_scan

// A workgroup scans without wave operations: one thread scans each team's slots.

fn scan_team(first: u32) {
    var running = identity();
    if UNROLLS_TEAMS {
        for (var unroll_member = 0u; unroll_member < TEAM_SIZE; unroll_member++) {
            let slot = first + unroll_member;
            if slot < ACTIVE_THREADS {
                running = combine(running, read_slot(slot));
                write_slot(slot, running);
            }
        }
    } else {
        for (var slot = first; slot < min(first + TEAM_SIZE, ACTIVE_THREADS); slot++) {
            running = combine(running, read_slot(slot));
            write_slot(slot, running);
        }
    }
}

fn workgroup_scan(thread: Thread, value: Carry) -> Scanned {
    if is_active(thread) {
        write_slot(thread.index, value);
    }
    workgroupBarrier();
    if thread.index * TEAM_SIZE < ACTIVE_THREADS {
        scan_team(thread.index * TEAM_SIZE);
    }
    workgroupBarrier();
    var scanned = scan_teams(thread, TEAM_SIZE);
    if thread.index % TEAM_SIZE != 0u && is_active(thread) {
        scanned.prefix = combine(scanned.prefix, read_slot(thread.index - 1u));
    }
    workgroupBarrier();
    return scanned;
}
