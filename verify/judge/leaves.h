/* Compares one leaf of a value with its counterpart. */
#ifndef NUMLIFT_VERIFY_JUDGE_LEAVES_H
#define NUMLIFT_VERIFY_JUDGE_LEAVES_H

#include "verify/judge/tolerance.h"

typedef struct {
    Arena *arena;
    StringList stores; /* the folders that hold the runs' arrays */
    Tolerance tolerance;
} Comparer;

Mismatch leaf_compare(const Comparer *self, const Leaf *old, const Leaf *new);

#endif
