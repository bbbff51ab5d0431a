//! needs: Element public_with_total
//! provides: second_call

fn second_call(value: Element, local_index: u32) -> array<Element, 2> {
    let result = public_with_total(value, local_index);
    return array(result.prefix, result.total);
}
