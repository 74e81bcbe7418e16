/* One block of contiguous elements, small enough to stay in the first-level cache. */
#ifndef NUMLIFT_KERNELS_BLOCK_H
#define NUMLIFT_KERNELS_BLOCK_H

#include "kernels/compare.h"

enum { BLOCK_ELEMENTS = 1024, BLOCK_MULTIPLE = 4, LARGEST_ELEMENT = 16 };

typedef struct {
    const char *name;
    size_t size;
    double epsilon, least_normal; /* 0 for integers */
    bool is_complex;
} ElementInfo;

extern const ElementInfo ELEMENTS[ELEMENT_COUNT];

typedef struct {
    ElementType type;
    const char *expected, *actual;
    size_t count;
    double rtol, atol;
} Block;

/* One element at a time. It handles every case, and defines the result. */
ArrayErrors block_carefully(const Block *block);

/* With vectors, for a count that is a multiple of BLOCK_MULTIPLE. These find no places, and
 * return false for a block that needs care: misplaced NaNs, or squares out of range. */
bool block_baseline(const Block *block, ArrayErrors *out);
bool block_avx2(const Block *block, ArrayErrors *out);

#endif
