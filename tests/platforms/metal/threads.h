// What a kernel, compiled against the stand-in library, asks of `hosts/metal.c`.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// As on Apple's GPUs.
enum { STAND_IN_LANES = 32 };

struct StandInPlace {
    unsigned index, group_x, group_y, threads;
};

// What each lane of a SIMD-group gave to an operation. An inactive lane's value is rubbish.
struct StandInLanes {
    unsigned active;
    unsigned char values[STAND_IN_LANES][16];
};

// The kernel's library defines this one, which runs a thread.
__attribute__((visibility("default"))) void stand_in_kernel(void);

struct StandInPlace stand_in_place(void);
void *stand_in_buffer(unsigned binding);
unsigned stand_in_buffer_bytes(unsigned binding);
// Threads that give the same key get the same memory, which starts as rubbish in each threadgroup.
void *stand_in_shared(unsigned key, unsigned long bytes);
void stand_in_barrier(void);
// Waits for the other lanes. `line` tells one operation in the kernel from another.
const struct StandInLanes *stand_in_exchange(const void *value, unsigned long bytes, unsigned line);

#ifdef __cplusplus
}
#endif
