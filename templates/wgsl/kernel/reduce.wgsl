// A reduction in two passes: `totals` and `finish`.

@compute @workgroup_size(THREADS)
fn finish(thread: Thread) {
    var total = identity();
    for (var done = 0u; done < part_count(); done += HOLDERS * PART_RUN) {
        var before: PartRun;
        let run_total = scan_parts(thread, done + thread.index * PART_RUN, &before);
        total = combine(total, workgroup_scan(thread, run_total).total);
    }
    if thread.index == 0u {
        store_result(0u, after_init(total));
    }
}
