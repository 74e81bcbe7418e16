/* Four lanes. On x86-64 the build compiles this file, and no other, with -mavx2. */
#include "kernels/block.h"

#ifdef __AVX2__

#include <immintrin.h>

typedef double Doubles __attribute__((vector_size(32)));
typedef int64_t Masks __attribute__((vector_size(32)));

#define lanes_max _mm256_max_pd
#define lanes_sqrt _mm256_sqrt_pd
#define lanes_swap(value) _mm256_permute_pd((value), 5)

#include "kernels/lanes.h"

bool block_avx2(const Block *block, ArrayErrors *out)
{
    return block_in_lanes(block, out);
}

#else

bool block_avx2(const Block *block, ArrayErrors *out)
{
    return block_baseline(block, out);
}

#endif
