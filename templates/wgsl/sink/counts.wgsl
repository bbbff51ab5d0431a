//! needs: COUNT_BINDING DISPATCH_BINDING DISPATCH_THREADS HAS_NEEDED HAS_REST MAX_GRID NEEDED_BINDING
//! needs: REST_COUNT_BINDING count_first_word count_set_word dispatch_first_word dispatch_holder
//! needs: dispatch_set_word divided_up needed_first_word needed_holder needed_set_word rest_count_first_word
//! needs: rest_count_holder rest_count_set_word
//! provides: store_counts

// These are the single results of a kernel that counts its outputs.

// Written bindings can't overlap, so a result may have to go through the binding of an earlier one.
fn set_result_word(own: u32, holder: u32, index: u32, word: u32) {
    let binding = select(holder, own, holder == 0u);
    if binding == COUNT_BINDING {
        count_set_word(index, word);
    } else if binding == REST_COUNT_BINDING {
        rest_count_set_word(index, word);
    } else if binding == NEEDED_BINDING {
        needed_set_word(index, word);
    } else {
        dispatch_set_word(index, word);
    }
}

// `count` outputs were written, of the `needed` that there are.
fn store_counts(count: u32, rest_count: u32, needed: u32) {
    count_set_word(count_first_word(), count);
    if HAS_REST {
        set_result_word(REST_COUNT_BINDING, rest_count_holder(), rest_count_first_word(), rest_count);
    }
    if HAS_NEEDED {
        set_result_word(NEEDED_BINDING, needed_holder(), needed_first_word(), needed);
    }
    if DISPATCH_THREADS > 0u {
        let groups = divided_up(count, max(DISPATCH_THREADS, 1u));
        let rows = max(divided_up(groups, MAX_GRID), 1u);
        var grid = array(divided_up(groups, rows), rows, 1u);
        for (var unroll_word = 0u; unroll_word < 3u; unroll_word++) {
            set_result_word(DISPATCH_BINDING, dispatch_holder(), dispatch_first_word() + unroll_word, grid[unroll_word]);
        }
    }
}
