// A workgroup's scan in which each wave is a team.

fn workgroup_scan(thread: Thread, value: Carry) -> Scanned {
    let inclusive = wave_scan(thread, value);
    let within_wave = choose(shuffle_up(inclusive, 1u), identity(), thread.lane == 0u);
    if thread.lane == thread.width - 1u || thread.index == THREADS - 1u {
        write_slot(thread.index / SLOT_SPACING, inclusive);
    }
    workgroupBarrier();
    let waves = scan_teams(thread, thread.width);
    workgroupBarrier();
    return Scanned(combine(waves.prefix, within_wave), waves.total);
}
