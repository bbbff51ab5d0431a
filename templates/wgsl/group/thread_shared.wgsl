//! provides: Thread

struct Thread {
    index: u32,
}
