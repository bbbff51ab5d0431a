// Keeps the elements for which the predicate holds, in one pass. `read_input` gives 1 for those.
//
// Elements stay in stripes. Only their votes are rearranged, into a ballot for each LANES in a row.

const TEAMS = HOLDERS / LANES;
const BATCH = 8u;
const BATCHES = (RUN + BATCH - 1u) / BATCH;
const VOTE_WORDS = (RUN + 31u) / 32u;
const BALLOT_RUN = (RUN + LANES - 1u) / LANES;

// Each thread's votes, a bit for each stripe. Teams lie an odd number of words apart, in different banks.
var<workgroup> votes: array<array<array<u32, (LANES | 1u)>, TEAMS>, VOTE_WORDS>;
// The votes of a team in a stripe, and how many of the tile's elements are kept before those.
var<workgroup> ballots: array<array<vec2<u32>, TEAMS>, RUN>;

fn gather_ballot(number: u32) -> u32 {
    let stripe = number / TEAMS;
    var ballot = 0u;
    for (var unroll_lane = 0u; unroll_lane < LANES; unroll_lane++) {
        ballot |= ((votes[stripe / 32u][number % TEAMS][unroll_lane] >> (stripe % 32u)) & 1u) << unroll_lane;
    }
    return ballot;
}

// Returns the tile's total. The caller must pass a barrier before it reads `ballots`.
fn count_votes(thread: Thread) -> u32 {
    let first = thread.index * BALLOT_RUN;
    let left = room(thread, first, RUN * TEAMS);
    var gathered = array<u32, BALLOT_RUN>();
    var kept = 0u;
    for (var unroll_ballot = 0u; unroll_ballot < BALLOT_RUN; unroll_ballot++) {
        if unroll_ballot < left {
            gathered[unroll_ballot] = gather_ballot(first + unroll_ballot);
        }
        kept += countOneBits(gathered[unroll_ballot]);
    }
    let scanned = workgroup_scan(thread, kept);
    var before = scanned.prefix;
    for (var unroll_ballot = 0u; unroll_ballot < BALLOT_RUN; unroll_ballot++) {
        if unroll_ballot < left {
            let number = first + unroll_ballot;
            ballots[number / TEAMS][number % TEAMS] = vec2(gathered[unroll_ballot], before);
        }
        before += countOneBits(gathered[unroll_ballot]);
    }
    return scanned.total;
}

alias Votes = array<u32, VOTE_WORDS>;

fn is_kept(cast_votes: Votes, stripe: u32) -> bool {
    var words = cast_votes;
    return (words[stripe / 32u] & (1u << (stripe % 32u))) != 0u;
}

// Where a thread's elements of one batch of stripes go, if they are kept. The reads of a batch overlap.
fn find_places(thread: Thread, batch: u32, prefix: u32) -> array<u32, BATCH> {
    var places: array<u32, BATCH>;
    for (var unroll_item = 0u; unroll_item < BATCH; unroll_item++) {
        let ballot = ballots[min(batch * BATCH + unroll_item, RUN - 1u)][thread.index / LANES % TEAMS];
        places[unroll_item] = prefix + ballot.y + countOneBits(ballot.x & ((1u << (thread.index % LANES)) - 1u));
    }
    return places;
}

fn store_elements(thread: Thread, own_votes: Votes, prefix: u32, elements: ptr<function, array<InputWords, RUN>>) {
    for (var unroll_batch = 0u; unroll_batch < BATCHES; unroll_batch++) {
        var places = find_places(thread, unroll_batch, prefix);
        for (var unroll_item = 0u; unroll_item < BATCH; unroll_item++) {
            let stripe = unroll_batch * BATCH + unroll_item;
            if stripe < RUN && is_kept(own_votes, stripe) {
                output_store(places[unroll_item], (*elements)[stripe]);
            }
        }
    }
}

// The buffer isn't empty.
fn move_values(thread: Thread, own_votes: Votes, prefix: u32) {
    let first = claimed_tile() * TILE_LEN + thread.index;
    var values: array<ValuesOutWords, RUN>;
    for (var unroll_stripe = 0u; unroll_stripe < RUN; unroll_stripe++) {
        if WITH_INDEX {
            values[unroll_stripe][0] = first + unroll_stripe * HOLDERS;
        } else {
            values[unroll_stripe] = values_load(min(first + unroll_stripe * HOLDERS, params.len - 1u));
        }
    }
    for (var unroll_batch = 0u; unroll_batch < BATCHES; unroll_batch++) {
        var places = find_places(thread, unroll_batch, prefix);
        for (var unroll_item = 0u; unroll_item < BATCH; unroll_item++) {
            let stripe = unroll_batch * BATCH + unroll_item;
            if stripe < RUN && is_kept(own_votes, stripe) {
                values_out_store(places[unroll_item], values[stripe]);
            }
        }
    }
}

fn lookback(thread: Thread, group: vec3<u32>) {
    if is_surplus(group) {
        return;
    }
    let claim = claim_tile(thread);
    let first = claim.tile * TILE_LEN + thread.index;
    let left = room(thread, first, params.len);
    var elements: array<InputWords, RUN>;
    var own_votes = Votes();
    // Past the end, the last element stands in. With a condition on each load, drivers wait for each in turn.
    if params.len > 0u {
        for (var unroll_stripe = 0u; unroll_stripe < RUN; unroll_stripe++) {
            elements[unroll_stripe] = input_load(min(first + unroll_stripe * HOLDERS, params.len - 1u));
        }
        // This keeps drivers from waiting for the first loads before they start the last.
        workgroupBarrier();
        for (var unroll_stripe = 0u; unroll_stripe < RUN; unroll_stripe++) {
            let vote = read_input(elements[unroll_stripe], min(first + unroll_stripe * HOLDERS, params.len - 1u));
            own_votes[unroll_stripe / 32u] |= select(0u, vote, unroll_stripe * HOLDERS < left) << (unroll_stripe % 32u);
        }
    }
    if thread.index < HOLDERS {
        for (var unroll_word = 0u; unroll_word < VOTE_WORDS; unroll_word++) {
            votes[unroll_word][thread.index / LANES][thread.index % LANES] = own_votes[unroll_word];
        }
    }
    workgroupBarrier();
    let total = count_votes(thread);
    let prefix = exchange_totals(thread, claim, total);
    workgroupBarrier();
    store_elements(thread, own_votes, prefix, &elements);
    if HAS_VALUES {
        if total > 0u {
            move_values(thread, own_votes, prefix);
        }
    }
    if thread.index == 0u && claim.tile == tile_count() - 1u {
        count_set_word(params.count_index, prefix + total);
    }
    clear_other_bank(thread, claim);
}
