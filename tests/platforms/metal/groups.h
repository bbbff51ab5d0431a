// The stand-in's kernel arguments, barriers and SIMD-group functions.
#pragma once

#include "numbers.h"
#include "threads.h"

namespace metal::stand_in {

// These become whatever type a kernel's parameter has.
struct BufferPointer {
    uint binding;
    template <class T> operator T *() const { return static_cast<T *>(stand_in_buffer(binding)); }
};

struct BufferReference {
    uint binding;
    template <class T> operator T &() const { return *static_cast<T *>(stand_in_buffer(binding)); }
};

struct Shared {
    uint key;
    template <class T> operator T &() const { return *static_cast<T *>(stand_in_shared(key, sizeof(T))); }
};

// Each has the name of the attribute that asks for it.
inline uint thread_index_in_threadgroup() { return stand_in_place().index; }
inline uint thread_index_in_simdgroup() { return stand_in_place().index % STAND_IN_LANES; }
inline uint threads_per_simdgroup() { return STAND_IN_LANES; }
inline uint simdgroup_index_in_threadgroup() { return stand_in_place().index / STAND_IN_LANES; }
inline uint simdgroups_per_threadgroup() { return (stand_in_place().threads + STAND_IN_LANES - 1) / STAND_IN_LANES; }
inline uint3 thread_position_in_threadgroup() { return {stand_in_place().index, 0, 0}; }
inline uint3 threadgroup_position_in_grid() { return {stand_in_place().group_x, stand_in_place().group_y, 0}; }

inline uint3 thread_position_in_grid() {
    StandInPlace place = stand_in_place();
    return {place.group_x * place.threads + place.index, place.group_y, 0};
}

// The value that each lane of the SIMD-group gave.
template <class V> class Lanes {
    const StandInLanes *lanes;

  public:
    Lanes(V mine, uint line) : lanes(stand_in_exchange(&mine, sizeof mine, line)) {
        static_assert(sizeof(ScalarOf<V>) <= 4, "Metal's SIMD-group functions take no 64-bit type");
    }

    bool has(uint lane) const { return (lanes->active >> lane & 1) != 0; }

    V operator[](uint lane) const {
        V value;
        __builtin_memcpy(&value, lanes->values[lane % STAND_IN_LANES], sizeof value);
        return value;
    }

    // Combines the active lanes before `end`, or gives `none` if there are none.
    template <class Combine> V fold(uint end, V none, Combine combine) const {
        V total = none;
        bool is_first = true;
        for (uint lane = 0; lane < end; lane++) {
            if (!has(lane)) continue;
            total = is_first ? (*this)[lane] : V(combine(total, (*this)[lane]));
            is_first = false;
        }
        return total;
    }
};

} // namespace metal::stand_in

#define STAND_IN_SHUFFLE(name, source) \
    template <class V> V simd_##name(V value, ushort operand, uint line = __builtin_LINE()) { \
        [[maybe_unused]] uint lane = stand_in::thread_index_in_simdgroup(); \
        return stand_in::Lanes<V>(value, line)[source]; \
    }

#define STAND_IN_FOLD(name, end, none, combined) \
    template <class V> V simd_##name(V value, uint line = __builtin_LINE()) { \
        [[maybe_unused]] uint lane = stand_in::thread_index_in_simdgroup(); \
        return stand_in::Lanes<V>(value, line).fold(end, V(none), [](V a, [[maybe_unused]] V b) { return combined; }); \
    }

namespace metal {

enum class mem_flags { mem_none, mem_device, mem_threadgroup };

inline void threadgroup_barrier(mem_flags) { stand_in_barrier(); }
inline void simdgroup_barrier(mem_flags, uint line = __builtin_LINE()) { stand_in::Lanes<bool>(true, line); }

struct simd_vote {
    uint64_t lanes;
    explicit operator uint64_t() const { return lanes; }
};

inline simd_vote simd_ballot(bool vote, uint line = __builtin_LINE()) {
    stand_in::Lanes<bool> votes(vote, line);
    uint64_t lanes = 0;
    for (uint lane = 0; lane < STAND_IN_LANES; lane++) lanes |= uint64_t(votes.has(lane) && votes[lane]) << lane;
    return {lanes};
}

STAND_IN_SHUFFLE(broadcast, operand)
STAND_IN_SHUFFLE(shuffle, operand)
STAND_IN_SHUFFLE(shuffle_xor, lane ^ operand)
STAND_IN_SHUFFLE(shuffle_up, operand <= lane ? lane - operand : lane)
STAND_IN_SHUFFLE(shuffle_down, lane + operand < STAND_IN_LANES ? lane + operand : lane)

STAND_IN_FOLD(broadcast_first, STAND_IN_LANES, 0, a)
STAND_IN_FOLD(all, STAND_IN_LANES, 0, (a && b))
STAND_IN_FOLD(any, STAND_IN_LANES, 0, a || b)
STAND_IN_FOLD(and, STAND_IN_LANES, 0, (a & b))
STAND_IN_FOLD(or, STAND_IN_LANES, 0, a | b)
STAND_IN_FOLD(xor, STAND_IN_LANES, 0, a ^ b)
STAND_IN_FOLD(min, STAND_IN_LANES, 0, min(a, b))
STAND_IN_FOLD(max, STAND_IN_LANES, 0, max(a, b))
STAND_IN_FOLD(sum, STAND_IN_LANES, 0, a + b)
STAND_IN_FOLD(product, STAND_IN_LANES, 1, (a * b))
STAND_IN_FOLD(prefix_exclusive_sum, lane, 0, a + b)
STAND_IN_FOLD(prefix_inclusive_sum, lane + 1, 0, a + b)
STAND_IN_FOLD(prefix_exclusive_product, lane, 1, (a * b))
STAND_IN_FOLD(prefix_inclusive_product, lane + 1, 1, (a * b))

} // namespace metal
