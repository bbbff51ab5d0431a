//! needs: ACTIVE_THREADS HAS_REST HAS_VALUES ITEMS_PER_THREAD LANES SCATTERS_INVERSE SKIPS_BATCHES TILE_LEN
//! needs: WITH_INDEX Ballot Candidate Carry Thread ValuesOutWords ballot_of before_ballot begin_claim
//! needs: claimed_tile clear_other_bank combine count_of counted early_ticket exchange_totals finish_claim
//! needs: has_no_tile identity is_active keeps load_candidate moved_value params store_candidate
//! needs: store_candidate_value store_count tile_count valid_items workgroup_scan
//! provides: lookback load_element

// Keeps the elements that its source votes for, in one pass.
//
// Elements stay in stripes. Only their votes are rearranged, into a ballot for each LANES in a row.

const VOTING_TEAMS = ACTIVE_THREADS / LANES;
const STRIPE_BATCH = 8u;
const BATCHES = (ITEMS_PER_THREAD + STRIPE_BATCH - 1u) / STRIPE_BATCH;
const VOTE_WORDS = (ITEMS_PER_THREAD + 31u) / 32u;
const BALLOTS_PER_THREAD = (ITEMS_PER_THREAD + LANES - 1u) / LANES;

// Each thread's votes have a bit for each stripe. Teams lie an odd number of words apart, in different banks.
var<workgroup> votes: array<array<array<u32, (LANES | 1u)>, VOTING_TEAMS>, VOTE_WORDS>;
// Each holds the votes of a team in a stripe, and how many of the tile's elements are kept before those.
var<workgroup> ballots: array<array<Ballot, VOTING_TEAMS>, ITEMS_PER_THREAD>;

fn load_element(index: u32) -> Carry { return counted(u32(keeps(load_candidate(index), index)), index); }

fn gather_ballot(number: u32) -> u32 {
    let stripe = number / VOTING_TEAMS;
    var ballot = 0u;
    for (var unroll_lane = 0u; unroll_lane < LANES; unroll_lane++) {
        ballot |= ((votes[stripe / 32u][number % VOTING_TEAMS][unroll_lane] >> (stripe % 32u)) & 1u) << unroll_lane;
    }
    return ballot;
}

// Returns the tile's total. The caller must pass a barrier before it reads `ballots`.
fn count_votes(thread: Thread, tile: u32) -> Carry {
    let first = thread.index * BALLOTS_PER_THREAD;
    let valid = valid_items(thread, first, ITEMS_PER_THREAD * VOTING_TEAMS);
    var gathered = array<u32, BALLOTS_PER_THREAD>();
    var kept = identity();
    for (var unroll_ballot = 0u; unroll_ballot < BALLOTS_PER_THREAD; unroll_ballot++) {
        if unroll_ballot < valid {
            gathered[unroll_ballot] = gather_ballot(first + unroll_ballot);
        }
        kept = combine(kept, counted(gathered[unroll_ballot], tile * TILE_LEN + (first + unroll_ballot) * LANES));
    }
    let scanned = workgroup_scan(thread, kept);
    var before = scanned.prefix;
    for (var unroll_ballot = 0u; unroll_ballot < BALLOTS_PER_THREAD; unroll_ballot++) {
        if unroll_ballot < valid {
            let number = first + unroll_ballot;
            ballots[number / VOTING_TEAMS][number % VOTING_TEAMS] = ballot_of(gathered[unroll_ballot], before);
        }
        before = combine(before, counted(gathered[unroll_ballot], tile * TILE_LEN + (first + unroll_ballot) * LANES));
    }
    return scanned.total;
}

alias Votes = array<u32, VOTE_WORDS>;

fn is_kept(cast_votes: Votes, stripe: u32) -> bool {
    var words = cast_votes;
    return (words[stripe / 32u] & (1u << (stripe % 32u))) != 0u;
}

fn keeps_any(cast_votes: Votes, batch: u32) -> bool {
    var words = cast_votes;
    return (words[batch * STRIPE_BATCH / 32u] & (((1u << STRIPE_BATCH) - 1u) << (batch * STRIPE_BATCH % 32u))) != 0u;
}

// Returns what is kept before a thread's elements of one batch of stripes. The reads of a batch overlap.
fn find_places(thread: Thread, first: u32, batch: u32, prefix: Carry) -> array<Carry, STRIPE_BATCH> {
    var places: array<Carry, STRIPE_BATCH>;
    for (var unroll_item = 0u; unroll_item < STRIPE_BATCH; unroll_item++) {
        let ballot = ballots[min(batch * STRIPE_BATCH + unroll_item, ITEMS_PER_THREAD - 1u)][thread.index / LANES % VOTING_TEAMS];
        let start = first - thread.index % LANES + (batch * STRIPE_BATCH + unroll_item) * ACTIVE_THREADS;
        let in_ballot = counted(ballot.x & ((1u << (thread.index % LANES)) - 1u), start);
        places[unroll_item] = combine(combine(prefix, before_ballot(ballot)), in_ballot);
    }
    return places;
}

fn store_elements(thread: Thread, own_votes: Votes, prefix: Carry, elements: ptr<function, array<Candidate, ITEMS_PER_THREAD>>) {
    let first = claimed_tile() * TILE_LEN + thread.index;
    let valid = valid_items(thread, first, params.len);
    for (var unroll_batch = 0u; unroll_batch < BATCHES; unroll_batch++) {
        if !SKIPS_BATCHES || keeps_any(own_votes, unroll_batch) {
            var places = find_places(thread, first, unroll_batch, prefix);
            for (var unroll_item = 0u; unroll_item < STRIPE_BATCH; unroll_item++) {
                let stripe = unroll_batch * STRIPE_BATCH + unroll_item;
                if stripe < ITEMS_PER_THREAD {
                    let offset = stripe * ACTIVE_THREADS;
                    store_candidate(is_kept(own_votes, stripe), offset < valid, places[unroll_item], first + offset, (*elements)[stripe]);
                }
            }
        }
    }
}

// The buffer isn't empty.
fn move_values(thread: Thread, own_votes: Votes, prefix: Carry) {
    let first = claimed_tile() * TILE_LEN + thread.index;
    let valid = valid_items(thread, first, params.len);
    var values: array<ValuesOutWords, ITEMS_PER_THREAD>;
    for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
        let index = first + unroll_stripe * ACTIVE_THREADS;
        // An index past the end is never stored.
        values[unroll_stripe] = moved_value(select(min(index, params.len - 1u), index, WITH_INDEX));
    }
    for (var unroll_batch = 0u; unroll_batch < BATCHES; unroll_batch++) {
        var places = find_places(thread, first, unroll_batch, prefix);
        for (var unroll_item = 0u; unroll_item < STRIPE_BATCH; unroll_item++) {
            let stripe = unroll_batch * STRIPE_BATCH + unroll_item;
            if stripe < ITEMS_PER_THREAD {
                let offset = stripe * ACTIVE_THREADS;
                store_candidate_value(is_kept(own_votes, stripe), offset < valid, places[unroll_item], first + offset, values[stripe]);
            }
        }
    }
}

fn lookback(thread: Thread, group: vec3<u32>) {
    if has_no_tile(group) {
        return;
    }
    let begun = begin_claim(thread, group);
    let ticket = early_ticket(thread);
    let first = begun.tile * TILE_LEN + thread.index;
    let valid = valid_items(thread, first, params.len);
    var elements: array<Candidate, ITEMS_PER_THREAD>;
    var own_votes = Votes();
    // Past the end, the last element stands in. With a condition on each load, drivers wait for each in turn.
    if params.len > 0u {
        for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
            elements[unroll_stripe] = load_candidate(min(first + unroll_stripe * ACTIVE_THREADS, params.len - 1u));
        }
        // This keeps drivers from waiting for the first loads before they start the last.
        workgroupBarrier();
        for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
            let vote = u32(keeps(elements[unroll_stripe], min(first + unroll_stripe * ACTIVE_THREADS, params.len - 1u)));
            own_votes[unroll_stripe / 32u] |= select(0u, vote, unroll_stripe * ACTIVE_THREADS < valid) << (unroll_stripe % 32u);
        }
    }
    if is_active(thread) {
        for (var unroll_word = 0u; unroll_word < VOTE_WORDS; unroll_word++) {
            votes[unroll_word][thread.index / LANES][thread.index % LANES] = own_votes[unroll_word];
        }
    }
    workgroupBarrier();
    let total = count_votes(thread, begun.tile);
    let claim = finish_claim(thread, begun, ticket);
    let prefix = exchange_totals(thread, claim, total);
    workgroupBarrier();
    store_elements(thread, own_votes, prefix, &elements);
    if HAS_VALUES {
        if select(count_of(total), params.len, HAS_REST || SCATTERS_INVERSE) > 0u {
            move_values(thread, own_votes, prefix);
        }
    }
    if thread.index == 0u && claim.tile == tile_count() - 1u {
        store_count(combine(prefix, total));
    }
    clear_other_bank(thread, claim);
}
