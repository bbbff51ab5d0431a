//! needs: PREFIX TOTAL Carry Claim Thread claimed combine publish saw_delay scratch tile_count tile_prefix
//! provides: has_no_tile begin_claim early_ticket finish_claim offer_total exchange_totals

// A short run has so few tiles that all are likely to start together. So a workgroup takes the tile of its own number, and
// reads the totals of all earlier ones. If those don't start, the fallback computes them. A lone tile leaves scratch alone.

// This word of the header holds the bank in use, above that how many workgroups have started, and in its
// high half how many records the last run wrote.
const TICKET = 0u;

// Only a dispatch of many workgroups has any to spare.
fn has_no_tile(group: vec3<u32>) -> bool { return false; }

fn begin_claim(thread: Thread, group: vec3<u32>) -> Claim { return Claim(group.x, 0u, 0u); }

// The tile is loaded while this is on its way.
fn early_ticket(thread: Thread) -> u32 {
    var ticket = 0u;
    if (thread.index == 0u) & (tile_count() > 1u) {
        ticket = atomicAdd(&scratch[TICKET], 2u);
    }
    return ticket;
}

fn finish_claim(thread: Thread, claim: Claim, ticket: u32) -> Claim {
    if thread.index == 0u {
        let bank = ticket & 1u;
        claimed = Claim(claim.tile, bank, ticket >> 16u);
        if (ticket & 0xffffu) >> 1u == max(tile_count() - 1u, 1u) {
            atomicStore(&scratch[TICKET], (tile_count() << 16u) | (bank ^ 1u));
        }
    }
    return workgroupUniformLoad(&claimed);
}

fn offer_total(thread: Thread, claim: Claim, total: Carry) {
    if claim.tile + 1u < tile_count() {
        publish(thread, claim, TOTAL, total);
    }
}

fn exchange_totals(thread: Thread, claim: Claim, total: Carry) -> Carry {
    offer_total(thread, claim, total);
    let prefix = tile_prefix(thread, claim);
    // Otherwise each later tile would compute the same late totals again.
    if claim.tile > 0u && saw_delay() {
        publish(thread, claim, PREFIX, combine(prefix, total));
    }
    return prefix;
}
