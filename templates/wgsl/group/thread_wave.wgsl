//! provides: Thread

struct Thread {
    index: u32,
    lane: u32,
    width: u32,
    // This is at least the width. Drivers know it when they compile, so loops that it bounds cost less.
    reported_width: u32,
}
