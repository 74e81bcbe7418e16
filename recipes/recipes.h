/* Every recipe. registry.c gives their order. */
#ifndef NUMLIFT_RECIPES_RECIPES_H
#define NUMLIFT_RECIPES_RECIPES_H

#include "rewrite/engine/rewrite.h"

extern const Recipe RR_ALLOC, RR_BATCH, RR_BROADCAST, RR_BUILTIN, RR_CONVERGE, RR_INPLACE, RR_LOOP,
    RR_MASK, RR_OUT, RR_RESHAPE, RR_STACK, RR_SYNC, RR_WHERE;
extern const Recipe RR_API, RR_BACKEND, RR_ELEMENTS, RR_SCIPY, RR_FUSE, RR_HOST_FALLBACK, RR_IMPORT,
    RR_RNG, RR_TRANSFER, RR_COMPILE;

#endif
