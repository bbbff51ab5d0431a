//! needs: Thread begin_claim claimed_tile clear_other_bank early_ticket exchange_totals finish_claim has_no_tile
//! needs: scan_tile store_tile
//! provides: lookback

// This scan takes one pass.

fn lookback(thread: Thread, group: vec3<u32>) {
    if has_no_tile(group) {
        return;
    }
    let begun = begin_claim(thread, group);
    let ticket = early_ticket(thread);
    let scanned = scan_tile(thread, begun.tile);
    let claim = finish_claim(thread, begun, ticket);
    let prefix = exchange_totals(thread, claim, scanned.total);
    store_tile(thread, claimed_tile(), prefix, scanned);
    clear_other_bank(thread, claim);
}
