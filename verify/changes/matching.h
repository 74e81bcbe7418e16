/* Lines two lists up by their longest common runs, which keeps blocks of code together. */
#ifndef NUMLIFT_VERIFY_CHANGES_MATCHING_H
#define NUMLIFT_VERIFY_CHANGES_MATCHING_H

#include "base/text.h"

/* For each list, the places from `start` to just before `end`. */
typedef struct {
    size_t start[2], end[2];
} Stretch;

typedef Vec(Stretch) StretchList;

/* What is left between the runs, in order. */
StretchList unmatched_stretches(Arena *arena, const StringList lists[2]);

#endif
