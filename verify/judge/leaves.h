/* Compares one leaf of a value with its counterpart. */
#ifndef NUMLIFT_VERIFY_JUDGE_LEAVES_H
#define NUMLIFT_VERIFY_JUDGE_LEAVES_H

#include "verify/judge/scale.h"

typedef struct {
    Arena *arena;
    StringList stores; /* the folders that hold the runs' arrays */
    Tolerance tolerance;
    Scale *scale; /* may be NULL */
} Comparer;

/* A leaf's counterparts in the runs that show the original's spread; NULL where there is none. */
typedef struct {
    const Leaf *leaves[TWINS];
} Twins;

/* Not if every bit counts, or the user has asked for a tolerance that is to be the limit. */
bool comparer_uses_spread(const Comparer *self);
/* To the fixed tolerance. */
Mismatch leaf_compare(const Comparer *self, const Leaf *old, const Leaf *new);
/* To that, and then to the spread. */
Mismatch leaf_weigh(const Comparer *self, const Leaf *old, const Leaf *new, const Twins *twins);

#endif
