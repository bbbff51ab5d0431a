// The stand-in's scalars and vectors, and their operators.
#pragma once

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned;
using ulong = unsigned long;
using half = _Float16;
using int64_t = long;
using uint64_t = ulong;
using size_t = ulong;

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

constexpr half operator""h(long double value) { return half(value); }

// Metal's vectors are built in, so a call finds none of the library's functions through them. Hence this namespace.
namespace metal::stand_in {

template <class T, int N> struct Vector;
template <class T, int N> struct Packed;

template <class T> constexpr bool is_scalar = __is_arithmetic(T);
template <class A, class B> constexpr bool is_same = __is_same(A, B);
template <class T, class... Parts> constexpr bool can_make = __is_constructible(T, Parts...);

// A type's scalar and the number of its components. Other types than numbers have neither.
template <class T, bool = is_scalar<T>> struct Shape {};
template <class T> struct Shape<T, true> {
    using Scalar = T;
    static constexpr int size = 1;
};
template <class T, int N> struct Shape<Vector<T, N>, false> {
    using Scalar = T;
    static constexpr int size = N;
};
template <class T, int N> struct Shape<Packed<T, N>, false> : Shape<Vector<T, N>> {};

template <class V> using ScalarOf = typename Shape<V>::Scalar;
template <class V> constexpr int size_of = Shape<V>::size;

template <bool> struct Enable {};
template <> struct Enable<true> {
    using Type = int;
};
template <bool condition> using If = typename Enable<condition>::Type;

// A scalar has the same value at every index.
template <class V> ScalarOf<V> component(const V &value, int index) {
    if constexpr (size_of<V> == 1) {
        return value;
    } else {
        return value[index];
    }
}

template <class T, int N> struct Components;
template <class T> struct Components<T, 2> {
    union {
        T all[2];
        struct {
            T x, y;
        };
    };
};
template <class T> struct Components<T, 3> {
    union {
        T all[3];
        struct {
            T x, y, z;
        };
    };
};
template <class T> struct Components<T, 4> {
    union {
        T all[4];
        struct {
            T x, y, z, w;
        };
    };
};

// Declares every swizzle as a property that can be read. A macro can't use itself, so each depth has its own.
// clang-format off
#define STAND_IN_SWIZZLE(name, size, ...) \
    Vector<T, size> get_##name() const { return {__VA_ARGS__}; } \
    __declspec(property(get = get_##name)) Vector<T, size> name;
#define STAND_IN_FOUR(a, b, c, d) STAND_IN_SWIZZLE(a##b##c##d, 4, this->a, this->b, this->c, this->d)
#define STAND_IN_THREE(a, b, c) STAND_IN_SWIZZLE(a##b##c, 3, this->a, this->b, this->c) \
    STAND_IN_FOUR(a, b, c, x) STAND_IN_FOUR(a, b, c, y) STAND_IN_FOUR(a, b, c, z) STAND_IN_FOUR(a, b, c, w)
#define STAND_IN_TWO(a, b) STAND_IN_SWIZZLE(a##b, 2, this->a, this->b) \
    STAND_IN_THREE(a, b, x) STAND_IN_THREE(a, b, y) STAND_IN_THREE(a, b, z) STAND_IN_THREE(a, b, w)
#define STAND_IN_ONE(a) STAND_IN_TWO(a, x) STAND_IN_TWO(a, y) STAND_IN_TWO(a, z) STAND_IN_TWO(a, w)
#define STAND_IN_SWIZZLES STAND_IN_ONE(x) STAND_IN_ONE(y) STAND_IN_ONE(z) STAND_IN_ONE(w)
// clang-format on

template <class T, int N> struct alignas(sizeof(T) * (N == 3 ? 4 : N)) Vector : Components<T, N> {
    Vector() = default;

    template <class S, If<is_scalar<S>> = 0> Vector(S scalar) { assign(scalar); }
    Vector(Packed<T, N> packed) { assign(packed); }
    template <class V, If<Shape<V>::size == N && !is_same<ScalarOf<V>, T>> = 0> explicit Vector(V other) {
        assign(other);
    }

    template <class... Parts, If<(sizeof...(Parts) > 1) && (Shape<Parts>::size + ... + 0) == N> = 0>
    Vector(Parts... parts) {
        int next = 0;
        (append(next, parts), ...);
    }

    T &operator[](long index) { return this->all[index]; }
    const T &operator[](long index) const { return this->all[index]; }

    STAND_IN_SWIZZLES

  private:
    template <class V> void assign(V value) {
        for (int index = 0; index < N; index++) this->all[index] = T(component(value, index));
    }

    template <class V> void append(int &next, V part) {
        for (int index = 0; index < size_of<V>; index++) this->all[next++] = T(component(part, index));
    }
};

// It has no padding, and the alignment of its scalar.
template <class T, int N> struct Packed : Components<T, N> {
    Packed() = default;

    Packed(Vector<T, N> vector) {
        for (int index = 0; index < N; index++) this->all[index] = vector[index];
    }

    template <class... Parts, If<can_make<Vector<T, N>, Parts...>> = 0>
    explicit Packed(Parts... parts) : Packed(Vector<T, N>(parts...)) {}

    T &operator[](long index) { return this->all[index]; }
    const T &operator[](long index) const { return this->all[index]; }
};

// The type that some operands share: that of the first vector among them, or else of the first scalar.
template <class... Operands> struct Common;
template <class V> struct Common<V> {
    using Type = V;
};
template <class T, int N> struct Common<Packed<T, N>> : Common<Vector<T, N>> {};
template <class A, class B, class... Rest> struct Common<A, B, Rest...> {
    using First = typename Common<A>::Type;
    using Later = typename Common<B, Rest...>::Type;
    static_assert(size_of<First> == 1 || size_of<Later> == 1 || is_same<First, Later>,
                  "vectors don't convert implicitly");

    static auto choose() {
        if constexpr (size_of<First> == 1 && size_of<Later> != 1) {
            return Later();
        } else {
            return First();
        }
    }
    using Type = decltype(choose());
};
template <class... Operands> using CommonOf = typename Common<Operands...>::Type;

// A scalar or vector with the size of `V`, whose components are what `at` gives for each index.
template <class T, class V, class At> auto generate(At at) {
    if constexpr (size_of<V> == 1) {
        return T(at(0));
    } else {
        Vector<T, size_of<V>> result{};
        for (int index = 0; index < size_of<V>; index++) result[index] = T(at(index));
        return result;
    }
}

// Applies a function of scalars to each component of the operands, as their common type.
template <class Function, class... Operands> auto each(Function function, Operands... operands) {
    using V = CommonOf<Operands...>;
    using T = ScalarOf<V>;
    return generate<T, V>([&](int index) { return function(T(component(operands, index))...); });
}

template <class A, class B> using IfAnyVector = If<(Shape<A>::size + Shape<B>::size > 2)>;

#define STAND_IN_ARITHMETIC(op) \
    template <class A, class B, IfAnyVector<A, B> = 0> auto operator op(A left, B right) { \
        return each([](auto a, auto b) { return a op b; }, left, right); \
    } \
    template <class T, int N, class B> Vector<T, N> &operator op##=(Vector<T, N> &left, B right) { \
        return left = left op right; \
    }

// The distance may have another type, and only its low bits count.
#define STAND_IN_SHIFT(op) \
    template <class A, class B, IfAnyVector<A, B> = 0> auto operator op(A left, B right) { \
        constexpr int mask = sizeof(ScalarOf<A>) * 8 - 1; \
        return generate<ScalarOf<A>, A>([&](int index) { return left[index] op(component(right, index) & mask); }); \
    }

#define STAND_IN_COMPARISON(op) \
    template <class A, class B, IfAnyVector<A, B> = 0> auto operator op(A left, B right) { \
        using V = CommonOf<A, B>; \
        return generate<bool, V>([&](int index) { return V(left)[index] op V(right)[index]; }); \
    }

#define STAND_IN_UNARY(op, Result) \
    template <class V, If<(Shape<V>::size > 1)> = 0> auto operator op(V operand) { \
        return generate<Result, V>([&](int index) { return op operand[index]; }); \
    }

STAND_IN_ARITHMETIC(+)
STAND_IN_ARITHMETIC(-)
STAND_IN_ARITHMETIC(*)
STAND_IN_ARITHMETIC(/)
STAND_IN_ARITHMETIC(%)
STAND_IN_ARITHMETIC(&)
STAND_IN_ARITHMETIC(|)
STAND_IN_ARITHMETIC(^)
STAND_IN_SHIFT(<<)
STAND_IN_SHIFT(>>)
STAND_IN_COMPARISON(==)
STAND_IN_COMPARISON(!=)
STAND_IN_COMPARISON(<)
STAND_IN_COMPARISON(<=)
STAND_IN_COMPARISON(>)
STAND_IN_COMPARISON(>=)
STAND_IN_COMPARISON(&&)
STAND_IN_COMPARISON(||)
STAND_IN_UNARY(-, ScalarOf<V>)
STAND_IN_UNARY(~, ScalarOf<V>)
STAND_IN_UNARY(!, bool)

} // namespace metal::stand_in

#define STAND_IN_VECTOR(scalar, size) \
    using scalar##size = metal::stand_in::Vector<scalar, size>; \
    using packed_##scalar##size = metal::stand_in::Packed<scalar, size>; \
    namespace metal { \
    using ::packed_##scalar##size; \
    using ::scalar##size; \
    }
#define STAND_IN_VECTORS(scalar) STAND_IN_VECTOR(scalar, 2) STAND_IN_VECTOR(scalar, 3) STAND_IN_VECTOR(scalar, 4)

STAND_IN_VECTORS(bool)
STAND_IN_VECTORS(char)
STAND_IN_VECTORS(uchar)
STAND_IN_VECTORS(short)
STAND_IN_VECTORS(ushort)
STAND_IN_VECTORS(int)
STAND_IN_VECTORS(uint)
STAND_IN_VECTORS(long)
STAND_IN_VECTORS(ulong)
STAND_IN_VECTORS(half)
STAND_IN_VECTORS(float)

template <class To, class From> To as_type(From value) {
    static_assert(sizeof(To) == sizeof(From), "as_type keeps the size");
    To result;
    __builtin_memcpy(&result, &value, sizeof result);
    return result;
}

namespace metal {

using ::uint;

template <class A, class B, class Condition> auto select(A if_false, B if_true, Condition condition) {
    using V = stand_in::CommonOf<A, B>;
    static_assert(stand_in::size_of<Condition> == 1 || stand_in::size_of<Condition> == stand_in::size_of<V>);
    return stand_in::generate<stand_in::ScalarOf<V>, V>([&](int index) {
        return stand_in::component(stand_in::component(condition, index) ? V(if_true) : V(if_false), index);
    });
}

template <class V> bool any(V conditions) {
    for (int index = 0; index < stand_in::size_of<V>; index++) {
        if (stand_in::component(conditions, index)) return true;
    }
    return false;
}

template <class V> bool all(V conditions) { return !any(!conditions); }

} // namespace metal
