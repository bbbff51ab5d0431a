//! provides: count_lanes lanes_below last_lane own_lane

// These functions work on sets of lanes, as ballots give them.

fn count_lanes(lanes: vec4<u32>) -> u32 {
    let counts = countOneBits(lanes);
    return counts.x + counts.y + counts.z + counts.w;
}

fn lanes_below(lane: u32) -> vec4<u32> {
    let words = vec4(0u, 1u, 2u, 3u);
    let partial = select(vec4(0u), vec4((1u << (lane % 32u)) - 1u), words == vec4(lane / 32u));
    return select(partial, vec4(0xffffffffu), words < vec4(lane / 32u));
}

// Returns the highest of these lanes, or `otherwise` if there is none.
fn last_lane(lanes: vec4<u32>, otherwise: u32) -> u32 {
    let highest = firstLeadingBit(lanes) + vec4(0u, 32u, 64u, 96u);
    let low = select(select(otherwise, highest.x, lanes.x != 0u), highest.y, lanes.y != 0u);
    return select(select(low, highest.z, lanes.z != 0u), highest.w, lanes.w != 0u);
}

// A function can't see the built-in. This searches for the lane that has as many active ones below it.
fn own_lane(present: vec4<u32>) -> u32 {
    var rank = subgroupExclusiveAdd(1u);
    var word = present.x;
    var lane = 0u;
    for (var unroll_word = 0u; unroll_word < 3u; unroll_word++) {
        if lane == 32u * unroll_word && rank >= countOneBits(word) {
            rank -= countOneBits(word);
            word = present[unroll_word + 1u];
            lane += 32u;
        }
    }
    var bit = 0u;
    for (var unroll_step = 0u; unroll_step < 5u; unroll_step++) {
        let guess = bit + (16u >> unroll_step);
        bit = select(bit, guess, countOneBits(word << (32u - guess)) <= rank);
    }
    return lane + bit;
}
