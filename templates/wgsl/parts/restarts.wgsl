//! needs: ACTIVE_THREADS ITEMS_PER_THREAD REVERSE ROWS SEGMENTED Thread block_start flags_word is_active params
//! needs: placed row_width valid_items
//! provides: RESTARTS shifted row_starts restarts_at load_restarts item_restarts

// Says where the parts of a buffer begin. A thread gets that for its items as a bit for each.

const RESTARTS = SEGMENTED || ROWS;

// A boundary lies before the element whose flag is set. A reverse scan restarts on its other side.
const BOUNDARY_SHIFT = u32(REVERSE);

const SPARE_BITS = 32u - min(ITEMS_PER_THREAD, 32u);

// Each thread's flags of a round have a bit for each stripe.
var<workgroup> flag_stripes: array<u32, ACTIVE_THREADS>;

fn load_flags(thread: Thread, first: u32) -> u32 {
    let start = first + thread.index + BOUNDARY_SHIFT;
    let valid = valid_items(thread, start, params.len);
    var words = array<u32, ITEMS_PER_THREAD>();
    for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
        if unroll_stripe * ACTIVE_THREADS < valid {
            words[unroll_stripe] = flags_word(start + unroll_stripe * ACTIVE_THREADS);
        }
    }
    var bits = 0u;
    for (var unroll_stripe = 0u; unroll_stripe < ITEMS_PER_THREAD; unroll_stripe++) {
        bits |= min(words[unroll_stripe], 1u) << unroll_stripe;
    }
    return bits;
}

fn segment_restarts(thread: Thread, loaded: u32) -> u32 {
    if is_active(thread) {
        flag_stripes[thread.index] = loaded;
    }
    workgroupBarrier();
    let start = min(placed(thread.index, ACTIVE_THREADS), ACTIVE_THREADS - 1u) * ITEMS_PER_THREAD;
    var restarts = 0u;
    for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
        let index = start + placed(unroll_item, ITEMS_PER_THREAD);
        restarts |= ((flag_stripes[index % ACTIVE_THREADS] >> (index / ACTIVE_THREADS)) & 1u) << unroll_item;
    }
    return restarts;
}

// Unlike `<<`, this gives zero for a long distance.
fn shifted(bits: u32, distance: u32) -> u32 {
    return select(0u, bits << (distance & 31u), distance < 32u);
}

// Returns a bit for each of ITEMS_PER_THREAD elements from this one on, which is set if a row starts with it.
fn row_starts(index: u32) -> u32 {
    var starts = 1u;
    for (var unroll_rows = 1u; unroll_rows < ITEMS_PER_THREAD; unroll_rows *= 2u) {
        starts |= shifted(starts, min(row_width(), 32u) * unroll_rows);
    }
    let column = index % row_width();
    return shifted(starts, select(row_width() - column, 0u, column == 0u)) & (0xffffffffu >> SPARE_BITS);
}

fn row_restarts(thread: Thread, first: u32) -> u32 {
    let starts = row_starts(block_start(thread, first) + BOUNDARY_SHIFT);
    return select(starts, reverseBits(starts) >> SPARE_BITS, REVERSE);
}

// Says whether a part begins with this element, in scan order.
fn restarts_at(index: u32) -> bool {
    let boundary = index + BOUNDARY_SHIFT;
    var restarts = false;
    if SEGMENTED {
        restarts = boundary < params.len && flags_word(boundary) != 0u;
    }
    if ROWS {
        restarts |= boundary % row_width() == 0u;
    }
    return restarts;
}

// This starts whatever loads `item_restarts` needs for a round.
fn load_restarts(thread: Thread, first: u32) -> u32 {
    if SEGMENTED {
        return load_flags(thread, first);
    } else {
        return 0u;
    }
}

// The caller must pass a barrier before it calls this again.
fn item_restarts(thread: Thread, first: u32, loaded: u32) -> u32 {
    var restarts = 0u;
    if SEGMENTED {
        restarts |= segment_restarts(thread, loaded);
    }
    if ROWS {
        restarts |= row_restarts(thread, first);
    }
    return restarts;
}
