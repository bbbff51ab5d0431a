// The stand-in's atomics. Only one thread runs at a time, so they are plain reads and writes.
#pragma once

#include "numbers.h"

#define STAND_IN_ATOMIC(name, result) \
    template <class T> \
    T atomic_##name##_explicit(atomic<T> *object, typename atomic<T>::Value operand, memory_order) { \
        T old = object->value; \
        object->value = result; \
        return old; \
    }

namespace metal {

enum memory_order { memory_order_relaxed };

template <class T> struct atomic {
    using Value = T;
    T value;

    atomic() = default;
    atomic(const atomic &) = delete;
    atomic &operator=(const atomic &) = delete;
};

using atomic_int = atomic<int>;
using atomic_uint = atomic<uint>;

template <class T> T atomic_load_explicit(const atomic<T> *object, memory_order) { return object->value; }

template <class T> void atomic_store_explicit(atomic<T> *object, typename atomic<T>::Value value, memory_order) {
    object->value = value;
}

STAND_IN_ATOMIC(exchange, operand)
STAND_IN_ATOMIC(fetch_add, ulong(old) + operand)
STAND_IN_ATOMIC(fetch_sub, ulong(old) - operand)
STAND_IN_ATOMIC(fetch_and, (old & operand))
STAND_IN_ATOMIC(fetch_or, old | operand)
STAND_IN_ATOMIC(fetch_xor, old ^ operand)
STAND_IN_ATOMIC(fetch_min, min(old, operand))
STAND_IN_ATOMIC(fetch_max, max(old, operand))

} // namespace metal
