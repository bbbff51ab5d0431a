//! needs: BATCH_LEN OFFSETS ROWS TOTALS_PER_THREAD Carry Thread ThreadTotals Value after_init carry_of combine
//! needs: empty_parts first_tile identity load_total operate part_of scan_tile scan_totals share_count
//! needs: store_part store_tile store_total valid_items value_of workgroup_scan
//! provides: store_end parts seams
// Reduces parts whose numbers follow from their positions. No workgroup waits, and each element is read once.
//
// `parts` gives a share of the elements to each workgroup, which stores the parts that end there. The first of those,
// its head, may have begun in an earlier share, so `seams` completes it. In scratch, the heads follow the shares' totals.

// In a head, `restarted` is one more than the number of its part, or zero if there is none.
var<workgroup> head: Carry;

// `place` is a row's number, or the index of another part's last element.
fn store_end(number: u32, place: u32, value: Value) {
    var part = place;
    if !ROWS {
        part = part_of(place);
    }
    if number == 0u {
        head = carry_of(value, part + 1u);
    } else {
        store_part(part, after_init(part, value));
    }
}

fn parts(thread: Thread, group: vec3<u32>) {
    if thread.index == 0u {
        head = identity();
    }
    var total = identity();
    let end = first_tile(group.x + 1u);
    for (var tile = first_tile(group.x); tile < end; tile++) {
        let scanned = scan_tile(thread, tile);
        store_tile(thread, tile, total, scanned);
        total = combine(total, scanned.total);
    }
    if thread.index == 0u {
        store_total(group.x, total);
        store_total(share_count() + group.x, head);
    }
}

// Returns the prefix of the next batch.
fn complete_heads(thread: Thread, batch: u32, prefix: Carry) -> Carry {
    let first = batch + thread.index * TOTALS_PER_THREAD;
    let valid = valid_items(thread, first, share_count());
    var heads: ThreadTotals;
    for (var unroll_item = 0u; unroll_item < TOTALS_PER_THREAD; unroll_item++) {
        heads[unroll_item] = load_total(share_count() + min(first + unroll_item, share_count() - 1u));
    }
    var before: ThreadTotals;
    let threads = workgroup_scan(thread, scan_totals(thread, batch, share_count(), &before));
    let earlier = combine(prefix, threads.prefix);
    for (var unroll_item = 0u; unroll_item < TOTALS_PER_THREAD; unroll_item++) {
        if unroll_item < valid && heads[unroll_item].restarted != 0u {
            let part = heads[unroll_item].restarted - 1u;
            let begun = value_of(combine(earlier, before[unroll_item]));
            store_part(part, after_init(part, operate(begun, value_of(heads[unroll_item]))));
        }
    }
    return combine(prefix, threads.total);
}

fn seams(thread: Thread, group: vec3<u32>) {
    if group.x == 0u {
        var prefix = identity();
        for (var batch = 0u; batch < share_count(); batch += BATCH_LEN) {
            prefix = complete_heads(thread, batch, prefix);
        }
    }
    if OFFSETS {
        empty_parts(thread, group);
    }
}
