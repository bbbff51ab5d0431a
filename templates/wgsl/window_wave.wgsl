// Looks back with the first wave, a tile to a lane. The result is valid in thread 0.

fn look_back(thread: Thread, bank: u32, unseen: u32) -> Progress {
    var progress = Progress(identity(), unseen);
    // At most 32, so that one word of a ballot covers it.
    let window = min(thread.width, WINDOW);
    if thread.index < thread.width {
        var idle_polls = 0u;
        while progress.unseen > 0u && idle_polls < MAX_POLLS {
            // The nearest tile is in the window's last lane. Lanes without a tile poll a harmless one.
            let tiles_back = min(window - min(thread.lane, window - 1u), progress.unseen);
            let state = poll(progress.unseen - tiles_back, bank);
            let to_top = 32u - window;
            let before_empty = countLeadingZeros(subgroupBallot(state.flag == EMPTY).x << to_top);
            let before_prefix = countLeadingZeros(subgroupBallot(state.flag == PREFIX).x << to_top);
            let taken = min(min(before_empty, before_prefix + 1u), min(window, progress.unseen));
            if taken == 0u {
                idle_polls++;
            } else {
                let scanned = wave_scan(thread, choose(identity(), state.value, thread.lane >= window - taken));
                progress.total = combine(shuffle(scanned, window - 1u), progress.total);
                progress.unseen = select(progress.unseen - taken, 0u, before_prefix < taken);
            }
        }
    }
    return progress;
}
