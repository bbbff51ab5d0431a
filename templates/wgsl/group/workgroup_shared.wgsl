// A workgroup's scan without wave operations: one thread scans each team's slots.

fn scan_team(first: u32) {
    var running = identity();
    for (var unroll_member = 0u; unroll_member < TEAM_SIZE; unroll_member++) {
        let slot = first + unroll_member;
        if slot < HOLDERS {
            running = combine(running, read_slot(slot));
            write_slot(slot, running);
        }
    }
}

fn workgroup_scan(thread: Thread, value: Carry) -> Scanned {
    if thread.index < HOLDERS {
        write_slot(thread.index, value);
    }
    workgroupBarrier();
    if thread.index * TEAM_SIZE < HOLDERS {
        scan_team(thread.index * TEAM_SIZE);
    }
    workgroupBarrier();
    var scanned = scan_teams(thread, TEAM_SIZE);
    if thread.index % TEAM_SIZE != 0u && thread.index < HOLDERS {
        scanned.prefix = combine(scanned.prefix, read_slot(thread.index - 1u));
    }
    workgroupBarrier();
    return scanned;
}
