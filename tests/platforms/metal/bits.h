// The stand-in's functions of integers' bits, and those that pack floats into words.
#pragma once

#include "numbers.h"

namespace metal::stand_in {

template <class T> constexpr uint width_of = sizeof(T) * 8;

inline ulong low_bits(uint count) { return count >= 64 ? ~0UL : (1UL << count) - 1; }

// Without copies of the sign.
template <class T> ulong bits_of(T value) { return ulong(value) & low_bits(width_of<T>); }

template <class T> T field(T value, uint offset, uint count) {
    if (count == 0) return 0;
    return T(bits_of(value) << (width_of<T> - offset - count)) >> (width_of<T> - count);
}

template <class T> T high_product(T left, T right) {
    if constexpr (T(-1) < 0) {
        return T(__int128(left) * right >> width_of<T>);
    } else {
        return T((unsigned __int128)(left)*right >> width_of<T>);
    }
}

// The range of `Integer` stands for 0 to 1, or for -1 to 1 if it is signed.
template <class Integer> struct Normalized {
    static constexpr bool is_signed = Integer(-1) < 0;
    static constexpr float least = is_signed ? -1 : 0;
    static constexpr float scale = (1 << (width_of<Integer> - is_signed)) - 1;
    using Integers = Vector<Integer, 4 / sizeof(Integer)>;
    using Floats = Vector<float, 4 / sizeof(Integer)>;

    static uint pack(Floats floats) { return as_type<uint>(Integers(rint(clamp(floats, least, 1) * scale))); }
    static Floats unpack(uint word) { return max(Floats(as_type<Integers>(word)) / scale, least); }
};

} // namespace metal::stand_in

// The default argument keeps clang from making the vector types of a function that the kernel doesn't call.
#define STAND_IN_PACKING(format, Integer) \
    template <class Format = stand_in::Normalized<Integer>> \
    uint pack_float_to_##format(typename Format::Floats floats) { \
        return Format::pack(floats); \
    } \
    template <class Format = stand_in::Normalized<Integer>> auto unpack_##format##_to_float(uint word) { \
        return Format::unpack(word); \
    }

namespace metal {

STAND_IN_OF_ONE(popcount, __builtin_popcountl(stand_in::bits_of(x)))
STAND_IN_OF_ONE(ctz, x == 0 ? sizeof x * 8 : __builtin_ctzl(x))
STAND_IN_OF_ONE(clz, x == 0 ? sizeof x * 8 : __builtin_clzl(stand_in::bits_of(x)) - (64 - sizeof x * 8))
STAND_IN_OF_ONE(reverse_bits, __builtin_bitreverse64(x) >> (64 - sizeof x * 8))
STAND_IN_OF_TWO(mulhi, stand_in::high_product(x, y))

template <class V> auto extract_bits(V values, uint offset, uint count) {
    return stand_in::each([&](auto value) { return stand_in::field(value, offset, count); }, values);
}

template <class A, class B> auto insert_bits(A bases, B inserts, uint offset, uint count) {
    ulong mask = stand_in::low_bits(count) << (offset % 64);
    auto insert = [&](ulong base, ulong bits) { return (base & ~mask) | (bits << (offset % 64) & mask); };
    return stand_in::each(insert, bases, inserts);
}

STAND_IN_PACKING(snorm4x8, char)
STAND_IN_PACKING(unorm4x8, uchar)
STAND_IN_PACKING(snorm2x16, short)
STAND_IN_PACKING(unorm2x16, ushort)

} // namespace metal
