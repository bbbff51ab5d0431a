//! needs: ACTIVE_THREADS INPUT_HALVES THREAD_INPUT_WORDS Thread ThreadInput ThreadOutput filler_word input_word
//! needs: output_set_word params placed valid_items words_in
//! provides: load_round to_blocked store_round

// Moves a tile of single words in one round, so that the workgroup scans only once. That matters without wave operations.
//
// The threads form teams of SIDE, each with a square of SIDE × SIDE words. A thread loads a column,
// and its block is a row. The teams take turns to transpose in workgroup memory.

const SIDE = THREAD_INPUT_WORDS;

// Rows lie an odd number of words apart, so that they start in different banks.
var<workgroup> square: array<array<u32, (SIDE | 1u)>, SIDE>;

fn column_start(thread: Thread, first: u32) -> u32 {
    let place = placed(thread.index, ACTIVE_THREADS);
    return words_in(first, INPUT_HALVES) + place / SIDE * (SIDE * SIDE) + place % SIDE;
}

fn load_round(thread: Thread, first: u32) -> ThreadInput {
    let start = column_start(thread, first);
    let valid = valid_items(thread, start, words_in(params.len, INPUT_HALVES));
    var column: ThreadInput;
    for (var unroll_row = 0u; unroll_row < SIDE; unroll_row++) {
        column[unroll_row] = filler_word(0u);
        if unroll_row * SIDE < valid {
            column[unroll_row] = input_word(start + unroll_row * SIDE);
        }
    }
    return column;
}

// The caller must pass a barrier before it calls this again.
fn to_blocked(thread: Thread, loaded: ThreadInput) -> ThreadInput {
    var words = loaded;
    let line = placed(thread.index, ACTIVE_THREADS) % SIDE;
    for (var team = 0u; team < ACTIVE_THREADS / SIDE; team++) {
        if team > 0u {
            workgroupBarrier();
        }
        if thread.index / SIDE == team {
            for (var unroll_word = 0u; unroll_word < SIDE; unroll_word++) {
                square[unroll_word][line] = words[unroll_word];
            }
        }
        workgroupBarrier();
        if thread.index / SIDE == team {
            for (var unroll_word = 0u; unroll_word < SIDE; unroll_word++) {
                words[unroll_word] = square[line][unroll_word];
            }
        }
    }
    return words;
}

fn store_round(thread: Thread, first: u32, results: ThreadOutput) {
    var column = to_blocked(thread, results);
    let start = column_start(thread, first);
    let valid = valid_items(thread, start, params.len);
    if valid > (SIDE - 1u) * SIDE {
        for (var unroll_row = 0u; unroll_row < SIDE; unroll_row++) {
            output_set_word(start + unroll_row * SIDE, column[unroll_row]);
        }
    } else {
        for (var unroll_row = 0u; unroll_row < SIDE; unroll_row++) {
            if unroll_row * SIDE < valid {
                output_set_word(start + unroll_row * SIDE, column[unroll_row]);
            }
        }
    }
}
