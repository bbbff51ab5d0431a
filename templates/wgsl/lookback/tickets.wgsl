//! needs: Claim Thread claimed scratch tile_count
//! provides: claim_tile

// Tiles go to workgroups in the order they start, so every earlier tile already has an owner.

// This word of the header holds the next tile to hand out, times two, plus the bank in use.
const TICKET = 0u;
// From here, the header has a word for each bank that says how many records its last run wrote.
const RECORDS_USED = 1u;

fn claim_tile(thread: Thread) -> Claim {
    if thread.index == 0u {
        // Both are read, so that no trip to memory waits for another.
        let used = vec2(atomicLoad(&scratch[RECORDS_USED]), atomicLoad(&scratch[RECORDS_USED + 1u]));
        let ticket = atomicAdd(&scratch[TICKET], 2u);
        let bank = ticket & 1u;
        claimed = Claim(ticket >> 1u, bank, select(used.x, used.y, bank == 0u));
        if ticket >> 1u == tile_count() - 1u {
            atomicStore(&scratch[TICKET], bank ^ 1u);
            atomicStore(&scratch[RECORDS_USED + bank], tile_count());
        }
    }
    return workgroupUniformLoad(&claimed);
}
