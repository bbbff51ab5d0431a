//! needs: ACTIVE_THREADS Carry SLOT_SPACING Scanned THREADS Thread choose combine identity is_active read_slot
//! needs: scan_teams shuffle shuffle_up wave_scan write_slot
//! provides: workgroup_scan

// A workgroup scans with each wave as a team.

// This does what `scan_teams` does in fewer steps, with a lane for each total. Every wave must have enough lanes.
fn scan_waves(thread: Thread, width: u32, waves: u32) -> Scanned {
    let last = min((thread.lane + 1u) * width, ACTIVE_THREADS) - 1u;
    let scanned = wave_scan(thread, read_slot(last / SLOT_SPACING), waves);
    let wave = min(thread.index / width, waves);
    let prefix = choose(shuffle(scanned, max(wave, 1u) - 1u), identity(), wave == 0u);
    return Scanned(prefix, shuffle(scanned, waves - 1u));
}

fn workgroup_scan(thread: Thread, value: Carry) -> Scanned {
    let width = thread.reported_width;
    let inclusive = wave_scan(thread, value, width);
    let within_wave = choose(shuffle_up(inclusive, 1u), identity(), thread.lane == 0u);
    if is_active(thread) && (thread.lane == thread.width - 1u || thread.index == ACTIVE_THREADS - 1u) {
        write_slot(thread.index / SLOT_SPACING, inclusive);
    }
    workgroupBarrier();
    let waves = (ACTIVE_THREADS + width - 1u) / width;
    let has_lanes_enough = waves <= (THREADS - 1u) % width + 1u;
    var scanned: Scanned;
    // Whether the report is true stays out of this condition, so that drivers can see that whole waves pass it.
    if has_lanes_enough {
        scanned = scan_waves(thread, width, waves);
    }
    if !has_lanes_enough | (thread.width != width) {
        scanned = scan_teams(thread, thread.width);
    }
    workgroupBarrier();
    return Scanned(combine(scanned.prefix, within_wave), scanned.total);
}
