//! needs: MAX_SHARES tile_count
//! provides: share_count first_tile

// Where workgroups never wait for one another, the tiles are dealt into at most MAX_SHARES consecutive shares.

fn share_count() -> u32 {
    return min(tile_count(), MAX_SHARES);
}

// Returns `count * shares / MAX_SHARES`, without overflow.
fn scaled(count: u32, shares: u32) -> u32 {
    return count / MAX_SHARES * shares + count % MAX_SHARES * shares / MAX_SHARES;
}

// Shares shrink towards the end, so that the last workgroups to start don't keep the device waiting.
fn first_tile(share: u32) -> u32 {
    let spare = tile_count() - share_count();
    let later = MAX_SHARES - share;
    return share + spare - scaled(scaled(spare, later), later);
}
