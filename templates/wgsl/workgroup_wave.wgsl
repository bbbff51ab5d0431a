// A workgroup's scan in which each wave is a team.

fn workgroup_scan(thread: Thread, value: Carry) -> Scanned {
    let inclusive = wave_scan(thread, value);
    let within_wave = choose(shuffle_up(inclusive, 1u), identity(), thread.lane == 0u);
    write_slot(thread.index, inclusive);
    workgroupBarrier();
    let waves = scan_teams(thread, thread.width);
    workgroupBarrier();
    return Scanned(combine(waves.prefix, within_wave), waves.total);
}
