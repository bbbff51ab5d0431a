//! needs: Element public_call
//! provides: second_call

fn second_call(value: Element, local_index: u32) -> array<Element, 2> {
    let total = public_call(value, local_index);
    return array(total, total);
}
