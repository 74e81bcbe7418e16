/* Subsequences of cuRAND's XORWOW generator, on the host. */
#ifndef NUMLIFT_KERNELS_XORWOW_H
#define NUMLIFT_KERNELS_XORWOW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many subsequences cuRAND's host API reaches. */
enum { XORWOW_SUBSEQUENCES = 4096 };

typedef struct {
    uint32_t shifted[5]; /* the xorshift register, oldest word first */
    uint32_t counter;
} Xorwow;

/* Has cuRAND seed its generator and skip to subsequences 0 to `count` - 1. `folders` is as for
 * library_open. On failure, `why` gets a sentence. */
bool xorwow_start(uint64_t seed, Xorwow *out, size_t count, const char *folders, char *why,
                  size_t why_size);

uint32_t xorwow_next(Xorwow *self);

#endif
