//! needs: EMPTY MAX_POLLS PREFIX Progress THREADS Thread WINDOW choose combine identity poll shuffle wave_scan
//! provides: look_back

// Looks back with a tile to a lane. Two waves each take a window of tiles, because dozens of
// tiles start during one trip to memory. The result is valid in thread 0.

const WINDOWS = 2u;

var<workgroup> windows: array<Progress, WINDOWS>;

// Waits for the `window` tiles before `unseen`, or for those after one that has its prefix.
fn read_window(thread: Thread, bank: u32, unseen: u32, window: u32) -> Progress {
    // The nearest tile is in the window's last lane. Lanes without a tile poll a harmless one.
    let tiles = min(window, unseen);
    let tile = unseen - min(window - min(thread.lane, window - 1u), tiles);
    var value = identity();
    var taken = 0u;
    var complete = false;
    for (var polls = 0u; polls < MAX_POLLS && !complete && taken < tiles; polls++) {
        let state = poll(tile, bank);
        let before_empty = countLeadingZeros(subgroupBallot(state.flag == EMPTY).x << (32u - window));
        let before_prefix = countLeadingZeros(subgroupBallot(state.flag == PREFIX).x << (32u - window));
        value = state.value;
        taken = min(min(before_empty, before_prefix + 1u), tiles);
        complete = before_prefix < taken;
    }
    let counted = choose(identity(), value, thread.lane >= window - taken);
    let scanned = wave_scan(thread, counted, min(thread.reported_width, WINDOW));
    return Progress(shuffle(scanned, window - 1u), select(unseen - taken, 0u, complete));
}

// The reported width decides who takes part, so that drivers can see that whole waves do. If the waves are narrower
// than that, the first of them reads a shorter window, and the second window never counts.
fn look_back(thread: Thread, bank: u32, unseen: u32) -> Progress {
    let width = thread.reported_width;
    // The window is at most 32, so that one word of a ballot covers it.
    let window = min(width, WINDOW);
    let count = select(1u, WINDOWS, WINDOWS * width <= THREADS);
    // A division here costs a kernel up to 40 registers on NVIDIA's driver.
    let wave = thread.index >> firstTrailingBit(width);
    if wave < count && wave * window < unseen {
        let found = read_window(thread, bank, unseen - wave * window, min(window, thread.width));
        if (thread.index & (width - 1u)) == 0u {
            windows[wave] = found;
        }
    }
    workgroupBarrier();
    var progress = Progress(identity(), unseen);
    for (var unroll_wave = 0u; unroll_wave < WINDOWS; unroll_wave++) {
        // A window counts only if those before it were seen whole.
        let skipped = unroll_wave * window;
        if unroll_wave < count && skipped < unseen && progress.unseen == unseen - skipped {
            let found = windows[unroll_wave];
            progress = Progress(combine(found.total, progress.total), found.unseen);
        }
    }
    return progress;
}
