//! needs: FIRST_TEAM_ROW HAS_VALUES ITEMS_PER_THREAD KEYS_ALONE LANES OWN_DIGITS RADIX SPLIT_ITEMS SPLIT_TEAMS
//! needs: THREADS TILE_LEN WITH_INDEX Layout PerDigit Piece SplitWords Thread TileWords entry_digit
//! needs: entry_of histogram key_layout load_column load_key load_keys must_check_origins offsets_by_digit
//! needs: opaque_zero own_digit padded rank_by_turns report scan_digits set_offsets set_target_word sort_step
//! needs: sorted_bits split_entries stage_words staged step_values_word store_piece stripe_index take_turns
//! needs: take_verdict valid_items
//! provides: Counted count_entries order_entries finish_piece

// This ranking is for a tile of single words that is twice as long as `staged`, because a step's speed follows how many keys
// a processor holds. The tile waits in registers, and is staged by its turns in two rounds, each for half of the ranks.
// If those turn out wrong, each half of the tile is split, and stored again.

const STRIPES = ITEMS_PER_THREAD / 2u;
const ROUND_RANKS = STRIPES * THREADS;

alias Stripes = array<u32, STRIPES>;
// These are the digits at a thread's ranks in a round, four to a word.
alias Digits = array<u32, (STRIPES + 3u) / 4u>;

struct Counted {
    keys: TileWords,
    // These are the turns at first.
    ranks: TileWords,
}

fn count_entries(thread: Thread, piece: Piece) -> Counted {
    let keys = load_keys(piece, key_layout(thread));
    var words: TileWords;
    var entries: TileWords;
    for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
        words[unroll_item] = keys[unroll_item][0];
        entries[unroll_item] = entry_of(keys[unroll_item], 0u);
    }
    return Counted(words, take_turns(thread, piece, entries));
}

fn order_entries(thread: Thread, piece: Piece, counted: Counted, starts: PerDigit, is_trusted: bool) -> Counted {
    var keys = counted.keys;
    if KEYS_ALONE & (piece.end - piece.start < TILE_LEN) {
        for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
            keys[unroll_item] = padded(keys[unroll_item], key_layout(thread).first + unroll_item * LANES < piece.end - piece.start);
        }
    }
    return Counted(keys, rank_by_turns(thread, piece, counted.ranks, starts));
}

// A barrier must pass before the next call. Without words, it stages the keys' digits and origins. The first staged word
// is the last of the round before.
fn stage_round(thread: Thread, first: u32, ranks: TileWords, words: TileWords, has_words: bool) -> Stripes {
    let zero = opaque_zero;
    for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
        let slot = (ranks[unroll_item] & (0xffffu + zero)) + 1u - first;
        let origin = (ranks[unroll_item] & (0xffff0000u + zero)) + (key_layout(thread).first + zero) + unroll_item * LANES;
        if slot <= ROUND_RANKS {
            staged[slot] = select(origin, words[unroll_item], has_words);
        }
    }
    workgroupBarrier();
    var stripes: Stripes;
    for (var unroll_stripe = 0u; unroll_stripe < STRIPES; unroll_stripe++) {
        stripes[unroll_stripe] = staged[unroll_stripe * THREADS + thread.index + 1u];
    }
    return stripes;
}

// With one report at the end, drivers would compare there, and hold all these words in registers until then.
fn report_disorder(thread: Thread, first: u32, stripes: Stripes, are_keys: bool) {
    var is_wrong = false;
    for (var unroll_stripe = 0u; unroll_stripe < STRIPES; unroll_stripe++) {
        let slot = max(unroll_stripe * THREADS + thread.index, u32(first + unroll_stripe == 0u));
        is_wrong |= sorted_bits(stripes[unroll_stripe], are_keys) < sorted_bits(staged[slot], are_keys);
    }
    if is_wrong {
        report(1u);
    }
}

fn store_round(thread: Thread, len: u32, first: u32, of_values: bool, digits: Digits, stripes: Stripes) {
    var destinations: Stripes;
    for (var unroll_stripe = 0u; unroll_stripe < STRIPES; unroll_stripe++) {
        let digit = (digits[unroll_stripe / 4u] >> (unroll_stripe % 4u * 8u)) & 0xffu;
        let offset = offsets_by_digit[select(digit, entry_digit(stripes[unroll_stripe]), KEYS_ALONE)];
        destinations[unroll_stripe] = offset + first + unroll_stripe * THREADS + thread.index;
    }
    let valid = valid_items(thread, first + thread.index, len);
    for (var unroll_stripe = 0u; unroll_stripe < STRIPES; unroll_stripe++) {
        if unroll_stripe * THREADS < valid {
            set_target_word(of_values, destinations[unroll_stripe], stripes[unroll_stripe]);
        }
    }
}

// Says whether the ranks were in order.
fn store_by_turns(thread: Thread, piece: Piece, keys: TileWords, ranks: TileWords) -> bool {
    let len = piece.end - piece.start;
    var values = TileWords();
    if HAS_VALUES {
        for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
            let index = min(piece.start + key_layout(thread).first + unroll_item * LANES, piece.end - 1u);
            values[unroll_item] = select(step_values_word(index), index, WITH_INDEX & (sort_step() == 0u));
        }
    }
    if must_check_origins() {
        for (var first = 0u; first < TILE_LEN; first += ROUND_RANKS) {
            report_disorder(thread, first, stage_round(thread, first, ranks, keys, false), false);
            workgroupBarrier();
        }
    }
    var digits = array<Digits, 2>();
    for (var unroll_round = 0u; unroll_round < 2u; unroll_round++) {
        let first = unroll_round * ROUND_RANKS;
        var stripes = stage_round(thread, first, ranks, keys, KEYS_ALONE);
        report_disorder(thread, first, stripes, KEYS_ALONE);
        for (var unroll_stripe = 0u; unroll_stripe < STRIPES; unroll_stripe++) {
            digits[unroll_round][unroll_stripe / 4u] |= (stripes[unroll_stripe] >> 16u) << (unroll_stripe % 4u * 8u);
        }
        workgroupBarrier();
        if !KEYS_ALONE {
            stripes = stage_round(thread, first, ranks, keys, true);
            workgroupBarrier();
        }
        store_round(thread, len, first, false, digits[unroll_round], stripes);
    }
    if HAS_VALUES {
        for (var unroll_round = 0u; unroll_round < 2u; unroll_round++) {
            let stripes = stage_round(thread, unroll_round * ROUND_RANKS, ranks, values, true);
            workgroupBarrier();
            store_round(thread, len, unroll_round * ROUND_RANKS, true, digits[unroll_round], stripes);
        }
    }
    return take_verdict(thread) == 0u;
}

fn split_half(thread: Thread, piece: Piece, places: PerDigit, counts: PerDigit) {
    var entries: SplitWords;
    for (var unroll_item = 0u; unroll_item < SPLIT_ITEMS; unroll_item++) {
        let place = thread.index + unroll_item * THREADS;
        let key = load_key(stripe_index(thread, piece.start, piece.end, unroll_item));
        entries[unroll_item] = padded(entry_of(key, place), place < piece.end - piece.start);
    }
    stage_words(entries, Layout(thread.index, THREADS));
    let column = load_column(thread, piece, 0u);
    set_offsets(thread, places, scan_digits(thread, counts));
    split_entries(thread);
    store_piece(thread, piece, column);
    workgroupBarrier();
}

// Returns the rank at which a team's keys of a digit start. For a team past the last, that is where the digit ends.
fn team_start(team: u32, digit: u32, len: u32) -> u32 {
    let at = select(vec2(team, digit), vec2(0u, digit + 1u), team >= THREADS / LANES);
    let pair = atomicLoad(&histogram[(FIRST_TEAM_ROW + at.x / 2u) * RADIX + at.y % RADIX]);
    return select((pair >> (at.x % 2u * 16u)) & 0xffffu, len, at.y == RADIX);
}

fn split_halves(thread: Thread, piece: Piece) {
    var offsets = PerDigit();
    for (var unroll_digit = 0u; unroll_digit < OWN_DIGITS; unroll_digit++) {
        if own_digit(thread, unroll_digit) < RADIX {
            offsets[unroll_digit] = offsets_by_digit[own_digit(thread, unroll_digit)];
        }
    }
    let len = piece.end - piece.start;
    let team_len = LANES * ITEMS_PER_THREAD;
    for (var team = 0u; team * team_len < len; team += SPLIT_TEAMS) {
        var places = offsets;
        var counts = PerDigit();
        for (var unroll_digit = 0u; unroll_digit < OWN_DIGITS; unroll_digit++) {
            let digit = min(own_digit(thread, unroll_digit), RADIX - 1u);
            let start = team_start(team, digit, len);
            places[unroll_digit] += start;
            counts[unroll_digit] = team_start(team + SPLIT_TEAMS, digit, len) - start;
        }
        let ends = piece.start + min(vec2(team, team + SPLIT_TEAMS) * team_len, vec2(len));
        split_half(thread, Piece(ends.x, ends.y, piece.part_start, piece.part_end), places, counts);
    }
}

fn finish_piece(thread: Thread, piece: Piece, counted: Counted, is_trusted: bool) -> bool {
    var is_done = false;
    if is_trusted {
        is_done = store_by_turns(thread, piece, counted.keys, counted.ranks);
    }
    if !is_done {
        // This may write over what other threads have just stored.
        storageBarrier();
        split_halves(thread, piece);
    }
    return is_done != is_trusted;
}
