//! needs: ACTIVE_THREADS SLOT_SPACING Scanned TEAM_BATCH Thread choose combine identity read_slot
//! provides: scan_teams

// The first ACTIVE_THREADS threads form teams of `team_size`, and each team's total is in the slot of its last thread.
// The prefix is that of the teams before this thread's.
fn scan_teams(thread: Thread, team_size: u32) -> Scanned {
    var scanned = Scanned(identity(), identity());
    for (var batch = 0u; batch < ACTIVE_THREADS; batch += TEAM_BATCH * team_size) {
        for (var unroll_team = 0u; unroll_team < TEAM_BATCH; unroll_team++) {
            let first = batch + unroll_team * team_size;
            if first < ACTIVE_THREADS {
                let last = min(first + team_size, ACTIVE_THREADS) - 1u;
                scanned.prefix = choose(scanned.prefix, scanned.total, first <= thread.index);
                scanned.total = combine(scanned.total, read_slot(last / SLOT_SPACING));
            }
        }
    }
    return scanned;
}
