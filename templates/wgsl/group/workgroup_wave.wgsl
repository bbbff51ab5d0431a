// A workgroup's scan in which each wave is a team.

// As `scan_teams`, but with a lane for each total if every wave has enough, which takes fewer steps.
fn scan_waves(thread: Thread) -> Scanned {
    let waves = (HOLDERS + thread.width - 1u) / thread.width;
    if waves > (THREADS - 1u) % thread.width + 1u {
        return scan_teams(thread, thread.width);
    }
    let last = min((thread.lane + 1u) * thread.width, HOLDERS) - 1u;
    let scanned = wave_scan(thread, read_slot(last / SLOT_SPACING), waves);
    let wave = min(thread.index / thread.width, waves);
    let prefix = choose(shuffle(scanned, max(wave, 1u) - 1u), identity(), wave == 0u);
    return Scanned(prefix, shuffle(scanned, waves - 1u));
}

fn workgroup_scan(thread: Thread, value: Carry) -> Scanned {
    let inclusive = wave_scan(thread, value, thread.width);
    let within_wave = choose(shuffle_up(inclusive, 1u), identity(), thread.lane == 0u);
    if thread.index < HOLDERS && (thread.lane == thread.width - 1u || thread.index == HOLDERS - 1u) {
        write_slot(thread.index / SLOT_SPACING, inclusive);
    }
    workgroupBarrier();
    let waves = scan_waves(thread);
    workgroupBarrier();
    return Scanned(combine(waves.prefix, within_wave), waves.total);
}
