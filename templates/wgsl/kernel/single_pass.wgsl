//! needs: Thread claim_tile claimed_tile clear_other_bank exchange_totals is_surplus scan_tile store_tile
//! provides: lookback

// This scan takes one pass.

fn lookback(thread: Thread, group: vec3<u32>) {
    if is_surplus(group) {
        return;
    }
    let claim = claim_tile(thread);
    let scanned = scan_tile(thread, claim.tile);
    let prefix = exchange_totals(thread, claim, scanned.total);
    store_tile(thread, claimed_tile(), prefix, scanned);
    clear_other_bank(thread, claim);
}
