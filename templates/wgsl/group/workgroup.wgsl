// Workgroup memory, and what both strategies of `workgroup_scan` have in common.
//
// A function that uses `exchange` is called by all threads, and has a barrier after its last read.
// So such functions can follow one another in any order.

var<workgroup> exchange: array<array<u32, SLOTS>, CARRY_WORDS>;

struct Scanned {
    // Of the threads before this one.
    prefix: Carry,
    // Of the first HOLDERS threads, and the same in all.
    total: Carry,
}

fn write_slot(slot: u32, value: Carry) {
    var words = to_words(value);
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        exchange[unroll_word][slot] = words[unroll_word];
    }
}

fn read_slot(slot: u32) -> Carry {
    var words: CarryWords;
    for (var unroll_word = 0u; unroll_word < CARRY_WORDS; unroll_word++) {
        words[unroll_word] = exchange[unroll_word][slot];
    }
    return from_words(words);
}

// The first HOLDERS threads form teams of `team_size`, and each team's total is in the slot of its last thread.
// The prefix is that of the teams before this thread's.
fn scan_teams(thread: Thread, team_size: u32) -> Scanned {
    var scanned = Scanned(identity(), identity());
    for (var batch = 0u; batch < HOLDERS; batch += TEAM_BATCH * team_size) {
        for (var unroll_team = 0u; unroll_team < TEAM_BATCH; unroll_team++) {
            let first = batch + unroll_team * team_size;
            if first < HOLDERS {
                let last = min(first + team_size, HOLDERS) - 1u;
                scanned.prefix = choose(scanned.prefix, scanned.total, first <= thread.index);
                scanned.total = combine(scanned.total, read_slot(last / SLOT_SPACING));
            }
        }
    }
    return scanned;
}
