//! needs: HAS_FINISH MAX_SHARES OUTPUTS_PER_THREAD THREADS WINDOW_LEN InputWords OutputWords Thread
//! needs: ValuesOutWords input_load load_total moved_value output_room output_store params start_of tile_count
//! needs: values_out_store
//! provides: expand
// The last pass of an expansion gives each workgroup an equal share of the outputs, whatever elements they belong to.
//
// A workgroup keeps the starts of a window of elements in its memory. Each element marks its first output, and the
// others take the nearest mark. Where the window has too few outputs, each searches among all the elements instead.

const WINDOW_TURNS = (WINDOW_LEN + THREADS - 1u) / THREADS;
const STEP_LEN = THREADS * OUTPUTS_PER_THREAD;
const MARK_WORDS = (STEP_LEN + 31u) / 32u;

// This applies `finish`, if there is one. The compiler replaces its body.
fn finish_output(words: InputWords, index: u32, number: u32) -> OutputWords { return OutputWords(); }

var<workgroup> window_starts: array<u32, WINDOW_LEN>;
// An output with a mark has the place of its element in the window here. The first of every 32 counts as marked.
var<workgroup> owners: array<u32, STEP_LEN>;
var<workgroup> marked: array<atomic<u32>, MARK_WORDS>;
var<workgroup> shared_word: u32;

// One thread has the word, and all get it.
fn broadcast(word: u32, has_it: bool) -> u32 {
    if has_it {
        shared_word = word;
    }
    return workgroupUniformLoad(&shared_word);
}

fn output_of(element: u32, number: u32) -> OutputWords {
    if HAS_FINISH {
        return finish_output(input_load(element), element, number);
    } else {
        return finish_output(InputWords(), element, number);
    }
}

// Returns the first output that the window doesn't cover.
fn load_window(thread: Thread, first_element: u32) -> u32 {
    var starts: array<u32, WINDOW_TURNS>;
    for (var unroll_turn = 0u; unroll_turn < WINDOW_TURNS; unroll_turn++) {
        starts[unroll_turn] = start_of(first_element + thread.index + unroll_turn * THREADS);
    }
    for (var unroll_turn = 0u; unroll_turn < WINDOW_TURNS; unroll_turn++) {
        if (unroll_turn + 1u) * THREADS <= WINDOW_LEN || thread.index + unroll_turn * THREADS < WINDOW_LEN {
            window_starts[thread.index + unroll_turn * THREADS] = starts[unroll_turn];
        }
    }
    if thread.index < MARK_WORDS {
        atomicExchange(&marked[thread.index], 1u);
    }
    return workgroupUniformLoad(&window_starts[WINDOW_LEN - 1u]);
}

// An output from `end` on counts as the last before it.
fn mark_outputs(thread: Thread, first: u32, end: u32) {
    if thread.index < MARK_WORDS {
        let output = min(first + thread.index * 32u, end - 1u);
        var place = 0u;
        for (var unroll_stride = WINDOW_LEN / 2u; unroll_stride > 0u; unroll_stride /= 2u) {
            place += select(0u, unroll_stride, window_starts[place + unroll_stride] <= output);
        }
        owners[thread.index * 32u] = place;
    }
    for (var unroll_turn = 0u; unroll_turn < WINDOW_TURNS; unroll_turn++) {
        let place = min(thread.index + unroll_turn * THREADS, WINDOW_LEN - 1u);
        let start = window_starts[place];
        let has_outputs = window_starts[min(place + 1u, WINDOW_LEN - 1u)] > start;
        let offset = start - first;
        if has_outputs & (start > first) & (start < end) & (offset % 32u != 0u) {
            owners[offset] = place;
            atomicOr(&marked[offset / 32u], 1u << (offset % 32u));
        }
    }
    workgroupBarrier();
}

// Both of these store the outputs from `first` to `end`, and return the element of the thread's last. A thread with too
// few works on the last of all, so that functions see only outputs that exist.
fn store_from_window(thread: Thread, first_element: u32, first: u32, end: u32) -> u32 {
    mark_outputs(thread, first, end);
    var places: array<u32, OUTPUTS_PER_THREAD>;
    for (var unroll_stripe = 0u; unroll_stripe < OUTPUTS_PER_THREAD; unroll_stripe++) {
        let offset = thread.index + unroll_stripe * THREADS;
        places[unroll_stripe] = owners[offset - countLeadingZeros(atomicLoad(&marked[offset / 32u]) << (31u - offset % 32u))];
    }
    var outputs: array<OutputWords, OUTPUTS_PER_THREAD>;
    var values: array<ValuesOutWords, OUTPUTS_PER_THREAD>;
    for (var unroll_stripe = 0u; unroll_stripe < OUTPUTS_PER_THREAD; unroll_stripe++) {
        let output = min(first + thread.index + unroll_stripe * THREADS, end - 1u);
        let element = first_element + places[unroll_stripe];
        outputs[unroll_stripe] = output_of(element, output - window_starts[places[unroll_stripe]]);
        values[unroll_stripe] = moved_value(element);
    }
    for (var unroll_stripe = 0u; unroll_stripe < OUTPUTS_PER_THREAD; unroll_stripe++) {
        let output = first + thread.index + unroll_stripe * THREADS;
        if output < end {
            output_store(output, outputs[unroll_stripe]);
            values_out_store(output, values[unroll_stripe]);
        }
    }
    return first_element + places[OUTPUTS_PER_THREAD - 1u];
}

fn store_from_anywhere(thread: Thread, first_element: u32, first: u32, end: u32) -> u32 {
    let output = min(first + thread.index, end - 1u);
    var element = first_element;
    for (var stride = 1u << firstLeadingBit(params.len - first_element); stride > 0u; stride /= 2u) {
        element += select(0u, stride, start_of(element + stride) <= output);
    }
    if first + thread.index < end {
        output_store(output, output_of(element, output - start_of(element)));
        values_out_store(output, moved_value(element));
    }
    return element;
}

// Returns the element that has an output, or one a little before it. Each turn takes one trip to memory.
fn element_near(thread: Thread, output: u32) -> u32 {
    var element = 0u;
    var span = params.len;
    while (THREADS > 1u) & (span > WINDOW_LEN / 8u + 1u) {
        span = (span + THREADS - 1u) / THREADS;
        let first = element + thread.index * span;
        element = broadcast(first, (start_of(first) <= output) & (output < start_of(first + span)));
    }
    return element;
}

fn expand(thread: Thread, group: vec3<u32>) {
    let written = broadcast(load_total(tile_count()), thread.index == 0u);
    let groups = min((output_room() + STEP_LEN - 1u) / STEP_LEN, MAX_SHARES);
    let share = (written + groups * THREADS - 1u) / (groups * THREADS) * THREADS;
    var first = group.x * share;
    let end = min(first + share, written);
    var element = 0u;
    if first < end {
        element = element_near(thread, first);
    }
    while first < end {
        let reach = max(load_window(thread, element), first);
        let stripes = min((reach - first) / THREADS, OUTPUTS_PER_THREAD);
        let stop = min(first + max(stripes, 1u) * THREADS, end);
        var last: u32;
        if stop <= reach {
            last = store_from_window(thread, element, first, stop);
        } else {
            last = store_from_anywhere(thread, element, first, stop);
        }
        element = broadcast(last, thread.index == THREADS - 1u);
        first = stop;
    }
}
