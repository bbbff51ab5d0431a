//! needs: ITEM_BITS MAX_GRID SPANS_PER_THREAD THREADS MarksWords Thread marks_load marks_store marks_word
//! needs: offsets_word params shifted
//! provides: part_of part_count part_starts is_part_start covered mark
// A first pass marks where the offsets fall, so that no later work depends on the lengths of the parts.
//
// Each span of 32 elements has two words in `marks`: a bit for each element that an offset points to, and the number of
// offsets that point before the span. Whatever the offsets are, every loop is bounded and reads only those.

// The last two spans are that of the index `len`, and one after it.
fn span_count() -> u32 { return params.len / 32u + 2u; }
fn span_of(index: u32) -> u32 { return min(index, params.len) / 32u; }

// Each trip to memory cuts a search's range into this many pieces.
const SEARCH_WAYS = 4u;

// Returns the number of offsets below `index`, given that it is from `least` to `most`.
fn offsets_below(index: u32, least: u32, most: u32) -> u32 {
    var low = least;
    var candidates = max(most, least) - least + 1u;
    while candidates > 1u {
        candidates = (candidates + SEARCH_WAYS - 1u) / SEARCH_WAYS;
        var passed = 0u;
        for (var unroll_way = 1u; unroll_way < SEARCH_WAYS; unroll_way++) {
            let last = low + unroll_way * candidates - 1u;
            passed += u32((last < most) & (offsets_word(min(last, most - 1u)) < index));
        }
        low += passed * candidates;
    }
    return low;
}

// A workgroup marks this many spans at a time.
const SPANS = THREADS * SPANS_PER_THREAD;
// It reads every offset that points there, up to this many. With more, most parts are empty, and it searches past those.
const MOST_READ = 2u * 32u * SPANS;
const READ_BATCH = 8u;

var<workgroup> span_bits: array<atomic<u32>, SPANS>;
// These are the numbers of offsets below the spans' start, and below their end.
var<workgroup> span_ends: array<u32, 2>;

fn mark_element(place: u32) {
    if place < 32u * SPANS {
        atomicOr(&span_bits[place / 32u], 1u << (place % 32u));
    }
}

// The offsets from `least` to `most` point to the spans, whose first element is `start`.
fn mark_offsets(thread: Thread, start: u32, least: u32, most: u32) {
    if most - least <= MOST_READ {
        for (var batch = least + thread.index; batch < most; batch += READ_BATCH * THREADS) {
            var places: array<u32, READ_BATCH>;
            for (var unroll_read = 0u; unroll_read < READ_BATCH; unroll_read++) {
                places[unroll_read] = offsets_word(min(batch + unroll_read * THREADS, most - 1u)) - start;
            }
            for (var unroll_read = 0u; unroll_read < READ_BATCH; unroll_read++) {
                mark_element(places[unroll_read]);
            }
        }
    } else {
        for (var span = thread.index; span < SPANS; span += THREADS) {
            let end = (span + 1u) * 32u;
            for (var place = span * 32u; place < end; place++) {
                let next = offsets_word(offsets_below(start + place, least, most - 1u)) - start;
                mark_element(next);
                place = select(min(next, end), end, next < place);
            }
        }
    }
}

// A thread's searches go in step, so that their loads overlap.
fn store_spans(thread: Thread, first: u32, least: u32, most: u32) {
    var below: array<u32, SPANS_PER_THREAD>;
    for (var unroll_span = 0u; unroll_span < SPANS_PER_THREAD; unroll_span++) {
        below[unroll_span] = least;
    }
    for (var left = most - least; left > 0u; left /= 2u) {
        for (var unroll_span = 0u; unroll_span < SPANS_PER_THREAD; unroll_span++) {
            let is_below = offsets_word(below[unroll_span] + (left - 1u) / 2u) < (first + thread.index + unroll_span * THREADS) * 32u;
            below[unroll_span] += select(0u, left - left / 2u, is_below);
        }
    }
    for (var unroll_span = 0u; unroll_span < SPANS_PER_THREAD; unroll_span++) {
        let span = thread.index + unroll_span * THREADS;
        if first + span < span_count() {
            marks_store(first + span, MarksWords(atomicLoad(&span_bits[span]), below[unroll_span]));
        }
    }
}

fn mark(thread: Thread, group: vec3<u32>) {
    let groups = clamp((params.len + 32u * SPANS - 1u) / (32u * SPANS), 1u, MAX_GRID);
    for (var first = group.x * SPANS; first < span_count(); first += groups * SPANS) {
        for (var end = thread.index; end < 2u; end += THREADS) {
            span_ends[end] = offsets_below((first + end * SPANS) * 32u, 0u, params.parts + 1u);
        }
        for (var unroll_span = 0u; unroll_span < SPANS_PER_THREAD; unroll_span++) {
            atomicExchange(&span_bits[thread.index + unroll_span * THREADS], 0u);
        }
        workgroupBarrier();
        let least = span_ends[0];
        // Offsets that fall could make the second the lesser.
        let most = max(span_ends[1], least);
        mark_offsets(thread, first * 32u, least, most);
        workgroupBarrier();
        store_spans(thread, first, least, most);
    }
}

// For an element outside all parts, the result is `part_count()` or more.
fn part_of(index: u32) -> u32 {
    let marks = marks_load(span_of(index));
    let after = marks_word(span_of(index) * 2u + 3u);
    if after - marks[1] == countOneBits(marks[0]) {
        return marks[1] + countOneBits(marks[0] << (31u - index % 32u)) - 1u;
    } else {
        // Empty parts share their marks with others.
        return offsets_below(index + 1u, marks[1], after) - 1u;
    }
}

fn part_count() -> u32 { return params.parts; }

fn part_starts(index: u32) -> u32 {
    let word = span_of(index) * 2u;
    return ((marks_word(word) >> (index % 32u)) | shifted(marks_word(word + 2u), 32u - index % 32u)) & ITEM_BITS;
}

fn is_part_start(index: u32) -> bool { return (part_starts(index) & 1u) != 0u; }

fn covered() -> vec2<u32> { return vec2(offsets_word(0u), min(offsets_word(params.parts), params.len)); }
