//! needs: DIGIT_BITS FIRST_TEAM_ROW HISTOGRAM_ROWS ITEMS_PER_THREAD KEYS_ALONE LANES OWN_DIGITS RADIX THREADS
//! needs: Layout PerDigit Piece Thread TileWords compared_bits entry_digit has_one_digit histogram key_of
//! needs: ordered_bits own_digit sort_step valid_items
//! provides: key_layout prepare_ranking take_turns digit_totals rank_by_turns sorted_bits must_check_origins

// Each key takes its turn with one atomic add. That is stable if a team's threads are served in order, which no
// specification promises. So whoever uses the ranks checks them.
//
// The threads form teams of LANES. A team has ITEMS_PER_THREAD × LANES consecutive keys, and takes LANES at a time.
// Two teams share a row of `histogram`, which has how many keys of each digit they have, and later where those start.

const COUNTERS = (HISTOGRAM_ROWS - FIRST_TEAM_ROW) * RADIX;

fn key_layout(thread: Thread) -> Layout {
    return Layout(thread.index / LANES * (ITEMS_PER_THREAD * LANES) + thread.index % LANES, LANES);
}

// An item is there if LANES times its number is less than this.
fn valid_keys(thread: Thread, piece: Piece) -> u32 {
    return valid_items(thread, piece.start + key_layout(thread).first, piece.end);
}

fn team_row(thread: Thread) -> u32 { return (FIRST_TEAM_ROW + thread.index / LANES / 2u) * RADIX; }

fn team_shift(thread: Thread) -> u32 { return thread.index / LANES % 2u * 16u; }

// A barrier must follow.
fn prepare_ranking(thread: Thread) {
    for (var unroll_word = 0u; unroll_word < (COUNTERS + THREADS - 1u) / THREADS; unroll_word++) {
        if thread.index + unroll_word * THREADS < COUNTERS {
            atomicExchange(&histogram[FIRST_TEAM_ROW * RADIX + thread.index + unroll_word * THREADS], 0u);
        }
    }
}

// Each turn is among the team's keys of one digit, and has that digit in its high half. Items past the end count for
// nothing. Were they padded instead, every lane would add the same, and NVIDIA's driver would test each add for one address.
fn take_turns(thread: Thread, piece: Piece, entries: TileWords) -> TileWords {
    let valid = valid_keys(thread, piece);
    var turns: TileWords;
    // Adds to one counter wait for one another, so a wave whose keys all have one digit adds only once.
    if has_one_digit(thread, entries, valid > (ITEMS_PER_THREAD - 1u) * LANES) {
        let digit = entry_digit(entries[0]);
        if thread.index % LANES == 0u {
            atomicAdd(&histogram[team_row(thread) + digit], (ITEMS_PER_THREAD * LANES) << team_shift(thread));
        }
        for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
            turns[unroll_item] = (digit << 16u) + thread.index % LANES + unroll_item * LANES;
        }
    } else {
        for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
            let digit = entry_digit(entries[unroll_item]);
            let pair = atomicAdd(&histogram[team_row(thread) + digit], u32(unroll_item * LANES < valid) << team_shift(thread));
            turns[unroll_item] = (digit << 16u) | ((pair >> team_shift(thread)) & 0xffffu);
        }
    }
    workgroupBarrier();
    return turns;
}

fn digit_totals(thread: Thread) -> PerDigit {
    var totals = PerDigit();
    for (var unroll_digit = 0u; unroll_digit < OWN_DIGITS; unroll_digit++) {
        if own_digit(thread, unroll_digit) < RADIX {
            var pairs = 0u;
            for (var unroll_row = FIRST_TEAM_ROW; unroll_row < HISTOGRAM_ROWS; unroll_row++) {
                pairs += atomicLoad(&histogram[unroll_row * RADIX + own_digit(thread, unroll_digit)]);
            }
            totals[unroll_digit] = (pairs & 0xffffu) + (pairs >> 16u);
        }
    }
    return totals;
}

fn counts_to_starts(digit: u32, start: u32) {
    var counts: array<u32, HISTOGRAM_ROWS>;
    for (var unroll_row = FIRST_TEAM_ROW; unroll_row < HISTOGRAM_ROWS; unroll_row++) {
        counts[unroll_row] = atomicLoad(&histogram[unroll_row * RADIX + digit]);
    }
    var next = start;
    for (var unroll_row = FIRST_TEAM_ROW; unroll_row < HISTOGRAM_ROWS; unroll_row++) {
        let second = next + (counts[unroll_row] & 0xffffu);
        atomicExchange(&histogram[unroll_row * RADIX + digit], next | (second << 16u));
        next = second + (counts[unroll_row] >> 16u);
    }
}

// Adds to each turn where the team's keys of its digit start, which makes its low half a rank in the tile.
fn rank_by_turns(thread: Thread, piece: Piece, turns: TileWords, starts: PerDigit) -> TileWords {
    for (var unroll_digit = 0u; unroll_digit < OWN_DIGITS; unroll_digit++) {
        if own_digit(thread, unroll_digit) < RADIX {
            counts_to_starts(own_digit(thread, unroll_digit), starts[unroll_digit]);
        }
    }
    workgroupBarrier();
    let valid = valid_keys(thread, piece);
    var ranks: TileWords;
    for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
        let pair = atomicLoad(&histogram[team_row(thread) + (turns[unroll_item] >> 16u)]);
        let rank = turns[unroll_item] + ((pair >> team_shift(thread)) & 0xffffu);
        // Items past the end stay where they are, with the last digit.
        let unmoved = ((RADIX - 1u) << 16u) + key_layout(thread).first + unroll_item * LANES;
        ranks[unroll_item] = select(unmoved, rank, unroll_item * LANES < valid);
    }
    return ranks;
}

// This never falls from one word to the next, if they are in order. Equal keys that come alone can't be told apart.
fn sorted_bits(word: u32, is_key: bool) -> u32 {
    if is_key {
        return ordered_bits(key_of(word)).x << (32u - min((sort_step() + 1u) * DIGIT_BITS, compared_bits()));
    } else {
        return word;
    }
}

// A key that comes alone may tie with one that differs in bits that are never compared.
fn must_check_origins() -> bool { return KEYS_ALONE && compared_bits() < 32u; }
