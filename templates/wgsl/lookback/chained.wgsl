//! needs: PREFIX TOTAL Carry Claim Thread claim_tile combine is_surplus publish tile_prefix
//! provides: has_no_tile begin_claim early_ticket finish_claim exchange_totals

// In a long run, a workgroup waits for its ticket, and looks back as far as a tile that has its prefix.

fn has_no_tile(group: vec3<u32>) -> bool { return is_surplus(group); }

// Only the claim's tile must be known after this.
fn begin_claim(thread: Thread, group: vec3<u32>) -> Claim { return claim_tile(thread); }

fn early_ticket(thread: Thread) -> u32 { return 0u; }

fn finish_claim(thread: Thread, claim: Claim, ticket: u32) -> Claim { return claim; }

// Publishes this tile's total, and returns that of all earlier tiles.
fn exchange_totals(thread: Thread, claim: Claim, total: Carry) -> Carry {
    publish(thread, claim, TOTAL, total);
    let prefix = tile_prefix(thread, claim);
    publish(thread, claim, PREFIX, combine(prefix, total));
    return prefix;
}
