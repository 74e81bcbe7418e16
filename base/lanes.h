/* Bytes that are compared all at once, in whatever vector registers the machine has. */
#ifndef NUMLIFT_BASE_LANES_H
#define NUMLIFT_BASE_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef unsigned char Lanes __attribute__((vector_size(16)));

static inline Lanes lanes_at(const char *at)
{
    Lanes lanes;

    memcpy(&lanes, at, sizeof lanes);
    return lanes;
}

static inline bool lanes_any(Lanes hits)
{
    uint64_t halves[2];

    memcpy(halves, &hits, sizeof halves);
    return halves[0] | halves[1];
}

#endif
