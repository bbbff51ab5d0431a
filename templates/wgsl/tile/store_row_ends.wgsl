// A reduction of rows is a scan that stores only the last result of each.

fn store_run(thread: Thread, first: u32, results: Run) {
    var run = results;
    let start = run_start(thread, first);
    let left = room(thread, start, params.len);
    var row = start / row_width();
    var column = start % row_width();
    for (var unroll_item = 0u; unroll_item < RUN; unroll_item++) {
        column++;
        if unroll_item < left && (column == row_width() || unroll_item + 1u == left) {
            store_result(row, run[unroll_item]);
            row++;
            column = 0u;
        }
    }
}
