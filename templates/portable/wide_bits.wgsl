// The bit functions for `T` of `u64` or `i64`. Vulkan has them only for 32 bits, and HLSL's give 32 bits.

fn count_one_bits(value: T) -> T {
    return T(countOneBits(u32(value)) + countOneBits(u32(value >> 32u)));
}

fn count_leading_zeros(value: T) -> T {
    let high = u32(value >> 32u);
    return T(select(countLeadingZeros(high), 32u + countLeadingZeros(u32(value)), high == 0u));
}

fn count_trailing_zeros(value: T) -> T {
    let low = u32(value);
    return T(select(countTrailingZeros(low), 32u + countTrailingZeros(u32(value >> 32u)), low == 0u));
}

// For a negative value, the first bit that differs from the sign.
fn first_leading_bit(value: T) -> T {
    return T(63) - countLeadingZeros(select(value, ~value, value < T(0)));
}

fn first_trailing_bit(value: T) -> T {
    return select(countTrailingZeros(value), ~T(0), value == T(0));
}

fn reverse_bits(value: T) -> T {
    return (T(reverseBits(u32(value))) << 32u) | T(reverseBits(u32(value >> 32u)));
}

fn extract_bits(value: T, offset: u32, count: u32) -> T {
    let start = min(offset, 64u);
    let len = min(count, 64u - start);
    if len == 0u {
        return T(0);
    }
    return (value << (64u - len - start)) >> (64u - len);
}

fn insert_bits(value: T, field: T, offset: u32, count: u32) -> T {
    let start = min(offset, 64u);
    let len = min(count, 64u - start);
    if len == 0u {
        return value;
    }
    let mask = T((0xfffffffffffffffflu >> (64u - len)) << start);
    return (value & ~mask) | ((field << start) & mask);
}

fn wide_sign(value: T) -> T {
    return T(value > T(0)) - T(value < T(0));
}

fn words_of(value: T) -> vec2<u32> {
    return vec2(u32(value), u32(value >> 32u));
}

fn joined_words(words: vec2<u32>) -> u64 {
    return u64(words.x) | (u64(words.y) << 32u);
}
