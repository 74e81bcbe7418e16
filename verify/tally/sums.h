/* Adds numbers to a tally. `seed` sets their weights, and differs from place to place. */
#ifndef NUMLIFT_VERIFY_TALLY_SUMS_H
#define NUMLIFT_VERIFY_TALLY_SUMS_H

#include "verify/tally/entry.h"
#include "verify/tally/python.h"

#include <stddef.h>

/* The two halves of a wide product, folded together. */
static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xc2b2ae3d27d4eb4f);

    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

uint64_t hash_bytes(uint64_t seed, const void *data, size_t size);

/* Once, before any other. */
void sums_start(void);
void sums_add_integer(TallyEntry *entry, uint64_t seed, uint64_t value);
/* One float, or the parts of a complex number. */
void sums_add_scalar(TallyEntry *entry, uint64_t seed, const double *parts, size_t count);
/* The same for any layout, and for a scalar as for its 0-d array. False, with nothing added, for
 * items that are not plain. `is_sampled` takes only a few hundred elements, evenly spread. */
bool sums_add_array(TallyEntry *entry, uint64_t seed, const Py_buffer *view, bool is_sampled);

#endif
