//! needs: Element InputWords THREADS group_number tile_count
//! provides: unpack pack element_index

// `run`, `verify` and `bench` call a function from a kernel of their own, with a thread for each element.

// The compiler replaces these bodies.
fn unpack(words: InputWords) -> Element { return Element(); }
fn pack(element: Element) -> InputWords { return InputWords(); }

fn element_index(local_index: u32, group: vec3<u32>) -> u32 {
    return group_number(group, tile_count()) * THREADS + local_index;
}
