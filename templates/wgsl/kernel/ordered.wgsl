//! needs: CARRY_WORDS Carry Claim EMPTY MAX_POLLS PREFIX ScannedTile State TOTAL Thread WINDOW choose claim_tile
//! needs: claimed_tile clear_other_bank combine identity is_surplus poll publish read_slot scan_tile store_tile
//! needs: write_slot
//! provides: lookback

// This scan takes one pass, and its grouping doesn't depend on timing.
//
// Each tile's prefix is the one before it combined with the tile's total. So a workgroup may start
// from any published prefix and go forwards, and gets the same bits. For the same reason, a stalled
// tile is scanned by the very code that its owner would run: a driver may round a copy differently.

struct Chain {
    // These combine the tiles before `next`, and all but the last of those.
    total: Carry,
    before_last: Carry,
    next: u32,
}

var<workgroup> chained: Chain;
// These mark one past the window's last tile that has its prefix, and its first tile that has nothing.
var<workgroup> anchor: atomic<u32>;
var<workgroup> first_gap: atomic<u32>;

fn reset_window() {
    atomicExchange(&anchor, 0u);
    atomicExchange(&first_gap, 0xffffffffu);
}

const FOLD_BATCH = select(1u, 16u, CARRY_WORDS <= 2u);

// The reads of a batch overlap. Batches are aligned, so a tile is always combined by the same copy of the operator.
fn fold_window(known: Chain, start: u32, end: u32) -> Chain {
    var chain = known;
    for (var batch = known.next / FOLD_BATCH * FOLD_BATCH; batch < end; batch += FOLD_BATCH) {
        for (var unroll_tile = 0u; unroll_tile < FOLD_BATCH; unroll_tile++) {
            let tile = batch + unroll_tile;
            let is_next = (tile >= known.next) & (tile < end);
            let longer = combine(chain.total, read_slot(min(tile - start, WINDOW - 1u)));
            chain.before_last = choose(chain.before_last, chain.total, is_next);
            chain.total = choose(chain.total, longer, is_next);
        }
    }
    chain.next = max(known.next, end);
    return chain;
}

// Polls WINDOW tiles from `start`, and extends the chain as far as they allow.
// `held` is the tile that this workgroup has just scanned.
fn extend(thread: Thread, claim: Claim, chain: Chain, start: u32, held: u32, held_total: Carry) -> Chain {
    let tile = start + thread.index;
    if thread.index < WINDOW {
        var state = State(select(EMPTY, TOTAL, tile == held), held_total);
        for (var polls = 0u; polls < MAX_POLLS && state.flag == EMPTY && tile < claim.tile; polls++) {
            state = poll(tile, claim.bank);
        }
        write_slot(thread.index, state.value);
        if state.flag == PREFIX {
            atomicMax(&anchor, tile + 1u);
        } else if state.flag == EMPTY {
            atomicMin(&first_gap, tile);
        }
    }
    workgroupBarrier();
    if thread.index == 0u {
        var extended = chain;
        let anchored = atomicLoad(&anchor);
        let end = min(atomicLoad(&first_gap), start + WINDOW);
        reset_window();
        if anchored != 0u {
            extended.total = read_slot(anchored - 1u - start);
            extended.next = anchored;
        }
        if extended.next >= start {
            extended = fold_window(extended, start, end);
        }
        chained = extended;
    }
    return workgroupUniformLoad(&chained);
}

// Stops after our own tile, or at a tile that must be scanned first.
fn follow(thread: Thread, claim: Claim, known: Chain, held: u32, held_total: Carry) -> Chain {
    var chain = known;
    var start = max(chain.next, max(held + 1u, WINDOW) - WINDOW);
    loop {
        chain = extend(thread, claim, chain, start, held, held_total);
        if chain.next < start {
            start = max(chain.next, max(start, WINDOW) - WINDOW);
        } else if chain.next == start + WINDOW && chain.next <= claim.tile {
            start = chain.next;
        } else {
            break;
        }
    }
    return chain;
}

fn lookback(thread: Thread, group: vec3<u32>) {
    if is_surplus(group) {
        return;
    }
    if thread.index == 0u {
        reset_window();
    }
    let claim = claim_tile(thread);
    var chain = Chain(identity(), identity(), 0u);
    var held = claim.tile;
    var scanned: ScannedTile;
    while held <= claim.tile {
        scanned = scan_tile(thread, held);
        if held == claim.tile {
            publish(thread, claim, TOTAL, scanned.total);
        }
        chain = follow(thread, claim, chain, held, scanned.total);
        held = chain.next;
    }
    publish(thread, claim, PREFIX, chain.total);
    store_tile(thread, claimed_tile(), chain.before_last, scanned);
    clear_other_bank(thread, claim);
}
