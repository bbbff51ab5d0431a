//! needs: ACTIVE_THREADS MAX_GRID MIN_TILES THREADS TILE_LEN Thread params
//! provides: divided_up tile_count words_in group_number is_surplus valid_items is_active

// A tile is the part of the buffer that a workgroup holds in registers at one time.

fn divided_up(count: u32, per: u32) -> u32 {
    return select((count - 1u) / per + 1u, 0u, count == 0u);
}

fn tile_count() -> u32 {
    return max((params.len + TILE_LEN - 1u) / TILE_LEN, MIN_TILES);
}

// Returns the words that this many elements take.
fn words_in(count: u32, halves: u32) -> u32 {
    return select(count * (halves / 2u), (count * halves + 1u) / 2u, halves % 2u == 1u);
}

// Hosts fold a dispatch of more than MAX_GRID workgroups into equal rows, which adds a few at the end.
fn group_number(group: vec3<u32>, groups: u32) -> u32 {
    var number = group.x;
    // FXC takes a barrier after an early `return` to be in varying control flow.
    if group.y != 0u {
        let rows = (groups + MAX_GRID - 1u) / MAX_GRID;
        number += group.y * ((groups + rows - 1u) / rows);
    }
    return number;
}

fn is_surplus(group: vec3<u32>) -> bool {
    return group_number(group, tile_count()) >= tile_count();
}

// Returns how many items lie from `start` to `end`. For a thread that isn't active, none do.
fn valid_items(thread: Thread, start: u32, end: u32) -> u32 {
    return select(0u, end - min(start, end), is_active(thread));
}

fn is_active(thread: Thread) -> bool {
    return ACTIVE_THREADS == THREADS || thread.index < ACTIVE_THREADS;
}
