/* Two lanes, which every 64-bit processor has: SSE2, NEON and their like. */
#include <math.h>
#include <stdint.h>

typedef double Doubles __attribute__((vector_size(16)));
typedef int64_t Masks __attribute__((vector_size(16)));

static inline Doubles lanes_max(Doubles a, Doubles b)
{
    Masks greater = (Masks)(a > b);

    return (Doubles)(((Masks)a & greater) | ((Masks)b & ~greater));
}

static inline Doubles lanes_sqrt(Doubles value)
{
    return (Doubles){sqrt(value[0]), sqrt(value[1])};
}

static inline Doubles lanes_swap(Doubles value)
{
    return (Doubles){value[1], value[0]};
}

#include "kernels/lanes.h"

bool block_baseline(const Block *block, ArrayErrors *out)
{
    return block_in_lanes(block, out);
}
