//! needs: ITEMS_PER_THREAD Items Thread block_start params row_starts row_width shifted store_result valid_items
//! provides: store_items

// A reduction of rows is a scan that stores only the last result of each.

fn store_items(thread: Thread, first: u32, results: Items) {
    var items = results;
    let start = block_start(thread, first);
    let valid = valid_items(thread, start, params.len);
    // The buffer's last element ends a row too.
    let last = select(0u, shifted(1u, valid - 1u), valid <= ITEMS_PER_THREAD);
    let ends = (row_starts(start + 1u) & (last - 1u)) | last;
    if valid > 0u && ends != 0u {
        var row = start / row_width();
        for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
            if (ends & (1u << unroll_item)) != 0u {
                store_result(row, items[unroll_item]);
                row++;
            }
        }
    }
}
