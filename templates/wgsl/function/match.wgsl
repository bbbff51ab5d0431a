//! needs: BITS_WORDS Element
//! provides: public_call

// It takes a ballot for each bit in which any two active lanes differ.

// These are an element's bits, without its padding.
alias Bits = array<u32, BITS_WORDS>;

// The compiler replaces this body.
fn bits_of(element: Element) -> Bits { return Bits(); }

fn match_word(word: u32) -> vec4<u32> {
    var peers = subgroupBallot(true);
    for (var bits = subgroupOr(word ^ subgroupBroadcastFirst(word)); bits != 0u; bits &= bits - 1u) {
        let is_set = ((word >> firstTrailingBit(bits)) & 1u) != 0u;
        peers &= subgroupBallot(is_set) ^ vec4(select(0xffffffffu, 0u, is_set));
    }
    return peers;
}

fn public_call(value: Element) -> vec4<u32> {
    var words = bits_of(value);
    var peers = vec4(0xffffffffu);
    for (var unroll_word = 0u; unroll_word < BITS_WORDS; unroll_word++) {
        peers &= match_word(words[unroll_word]);
    }
    return peers;
}
