// The stand-in's common, mathematical and geometric functions. Those of `half` round a `float`'s result.
#pragma once

#include "vectors.h"

// Each defines a function that works on every component alike, from its result for the scalars `x`, `y` and `z`.
#define STAND_IN_OF_ONE(name, result) \
    template <class X> auto name(X xs) { \
        return stand_in::each([](auto x) { return result; }, xs); \
    }
#define STAND_IN_OF_TWO(name, result) \
    template <class X, class Y> auto name(X xs, Y ys) { \
        return stand_in::each([](auto x, auto y) { return result; }, xs, ys); \
    }
#define STAND_IN_OF_THREE(name, result) \
    template <class X, class Y, class Z> auto name(X xs, Y ys, Z zs) { \
        return stand_in::each([](auto x, auto y, auto z) { return result; }, xs, ys, zs); \
    }
#define STAND_IN_AS_IN_C(name) STAND_IN_OF_ONE(name, __builtin_##name##f(x))

namespace metal {

// Where one operand is a NaN, these give the other.
STAND_IN_OF_TWO(min, y < x || x != x ? y : x)
STAND_IN_OF_TWO(max, y > x || x != x ? y : x)
STAND_IN_OF_THREE(clamp, min(max(x, y), z))
STAND_IN_OF_ONE(saturate, clamp(x, 0, 1))
STAND_IN_OF_ONE(abs, x <= 0 ? 0 - x : x)
STAND_IN_OF_ONE(sign, x != x ? 0 : (x == 0 ? x : (x < 0 ? -1 : 1)))

STAND_IN_AS_IN_C(acos)
STAND_IN_AS_IN_C(acosh)
STAND_IN_AS_IN_C(asin)
STAND_IN_AS_IN_C(asinh)
STAND_IN_AS_IN_C(atan)
STAND_IN_AS_IN_C(atanh)
STAND_IN_AS_IN_C(ceil)
STAND_IN_AS_IN_C(cos)
STAND_IN_AS_IN_C(cosh)
STAND_IN_AS_IN_C(exp)
STAND_IN_AS_IN_C(exp2)
STAND_IN_AS_IN_C(floor)
STAND_IN_AS_IN_C(log)
STAND_IN_AS_IN_C(log2)
STAND_IN_AS_IN_C(rint)
STAND_IN_AS_IN_C(round)
STAND_IN_AS_IN_C(sin)
STAND_IN_AS_IN_C(sinh)
STAND_IN_AS_IN_C(sqrt)
STAND_IN_AS_IN_C(tan)
STAND_IN_AS_IN_C(tanh)
STAND_IN_AS_IN_C(trunc)
STAND_IN_OF_TWO(atan2, __builtin_atan2f(x, y))
STAND_IN_OF_TWO(fmod, __builtin_fmodf(x, y))
STAND_IN_OF_TWO(pow, __builtin_powf(x, y))
STAND_IN_OF_THREE(fma, __builtin_fmaf(x, y, z))

STAND_IN_OF_ONE(rsqrt, 1 / __builtin_sqrtf(x))
// It is always below 1.
STAND_IN_OF_ONE(fract, min(x - floor(x), sizeof x == 2 ? 0x1.ffcp-1F : 0x1.fffffep-1F))
STAND_IN_OF_TWO(step, y < x ? 0 : 1)
STAND_IN_OF_THREE(mix, x + (y - x) * z)

template <class Low, class High, class X> auto smoothstep(Low low, High high, X x) {
    auto t = saturate((x - low) / (high - low));
    return t * t * (3 - 2 * t);
}

template <class V> V modf(V value, V &whole) {
    whole = trunc(value);
    return stand_in::each([](float x) { return __builtin_modff(x, &x); }, value);
}

template <class V, class Exponents> V frexp(V value, Exponents &exponents) {
    auto exponent_at = [&](int index) {
        int exponent = 0;
        __builtin_frexpf(stand_in::component(value, index), &exponent);
        return exponent;
    };
    exponents = stand_in::generate<int, V>(exponent_at);
    int unused = 0;
    return stand_in::each([&](float x) { return __builtin_frexpf(x, &unused); }, value);
}

template <class V, class Exponents> auto ldexp(V value, Exponents exponents) {
    return stand_in::generate<stand_in::ScalarOf<V>, V>([&](int index) {
        return __builtin_ldexpf(stand_in::component(value, index), stand_in::component(exponents, index));
    });
}

template <class A, class B> auto dot(A left, B right) {
    auto products = left * right;
    auto sum = products[0];
    for (int index = 1; index < stand_in::size_of<A>; index++) sum += products[index];
    return sum;
}

template <class V> auto length(V vector) { return sqrt(dot(vector, vector)); }
template <class A, class B> auto distance(A from, B to) { return length(from - to); }
template <class V> auto normalize(V vector) { return vector / length(vector); }

template <class A, class B> auto cross(A left, B right) {
    stand_in::CommonOf<A, B> a = left, b = right;
    return a.yzx * b.zxy - a.zxy * b.yzx;
}

template <class N, class I, class R> auto faceforward(N normal, I incident, R reference) {
    return select(-normal, normal, dot(reference, incident) < 0);
}

template <class I, class N> auto reflect(I incident, N normal) { return incident - 2 * dot(normal, incident) * normal; }

template <class I, class N> auto refract(I incident, N normal, stand_in::ScalarOf<I> ratio) {
    auto cosine = dot(normal, incident);
    auto square = 1 - ratio * ratio * (1 - cosine * cosine);
    return select(ratio * incident - (ratio * cosine + sqrt(square)) * normal, 0, square < 0);
}

} // namespace metal
