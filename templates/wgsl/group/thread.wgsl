struct Thread {
    index: u32,
}
