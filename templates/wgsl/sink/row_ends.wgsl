//! needs: ITEMS_PER_THREAD Items Thread block_start params row_width store_result valid_items
//! provides: store_items

// A reduction of rows is a scan that stores only the last result of each.

fn store_items(thread: Thread, first: u32, results: Items) {
    var items = results;
    let start = block_start(thread, first);
    let valid = valid_items(thread, start, params.len);
    var row = start / row_width();
    var column = start % row_width();
    for (var unroll_item = 0u; unroll_item < ITEMS_PER_THREAD; unroll_item++) {
        column++;
        if unroll_item < valid && (column == row_width() || unroll_item + 1u == valid) {
            store_result(row, items[unroll_item]);
            row++;
            column = 0u;
        }
    }
}
