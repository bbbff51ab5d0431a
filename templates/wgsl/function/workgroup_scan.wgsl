//! needs: EXCLUSIVE Element Value enter group_scan leave operate
//! provides: public_result public_call public_with_total

// To WGSL, a struct is uniform only as a whole. So nothing is gained by making the total so.
struct public_result {
    prefix: Element,
    total: Element,
}

fn own_result(prefix: Value, value: Value) -> Element {
    if EXCLUSIVE {
        return leave(prefix);
    } else {
        return leave(operate(prefix, value));
    }
}

fn public_call(value: Element, local_index: u32) -> Element {
    let own = enter(value);
    return own_result(group_scan(own, local_index).prefix, own);
}

fn public_with_total(value: Element, local_index: u32) -> public_result {
    let own = enter(value);
    let scanned = group_scan(own, local_index);
    return public_result(own_result(scanned.prefix, own), leave(scanned.total));
}
