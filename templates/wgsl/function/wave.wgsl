//! needs: EXCLUSIVE REDUCES Value choose combine count_lanes identity lanes_below last_lane own_lane shuffle
//! provides: among

// In a function `within wave`, each lane keeps a link to the nearest earlier member that its value
// doesn't cover yet, and each step doubles how far that reaches. No inactive lane is ever read.

fn among(value: Value, mask: vec4<u32>) -> Value {
    let present = subgroupBallot(true);
    let lane = own_lane(present);
    let members = mask & present;
    // A lane links to itself once there is none.
    let previous = last_lane(members & lanes_below(lane), lane);
    var link = previous;
    var scanned = value;
    for (var covered = 1u; covered < count_lanes(present); covered *= 2u) {
        let earlier = shuffle(scanned, link);
        let further = subgroupShuffle(link, link);
        scanned = choose(combine(earlier, scanned), scanned, link == lane);
        link = select(further, lane, further == link);
    }
    if REDUCES {
        return shuffle(scanned, last_lane(members, lane));
    } else if EXCLUSIVE {
        return choose(shuffle(scanned, previous), identity(), previous == lane);
    } else {
        return scanned;
    }
}
