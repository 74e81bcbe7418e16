/* What a guard supposes of one input: as a value for the analysis, and as terms for the program.
 * The two must say the same. */
#ifndef NUMLIFT_CONDITIONS_HYPOTHESIS_H
#define NUMLIFT_CONDITIONS_HYPOTHESIS_H

#include "rewrite/analysis/refinement.h"
#include "rewrite/conditions/predicate.h"

typedef struct {
    const Node *reference;
    Value known; /* what the source proves of it on entry */
    Value like;  /* the example that it was made from */
    /* K_ARRAY, or kinds of scalar. With none, nothing is supposed. */
    unsigned kinds;
    Dtypes dtypes;
    int rank; /* 0 for any */
    bool is_writable, is_c_order;
    const Node *shaped_as;
} Hypothesis;

typedef Vec(Hypothesis) HypothesisList;

/* The narrowest that `example` meets. Where that is vague, `likely` fills in. */
Hypothesis hypothesis_from(const Node *reference, Value known, Value example, Value likely);
/* The `step`-th way to suppose less, for as long as it returns true. `out` is unchanged, or has no
 * kinds, when that way does not apply, or leaves nothing. */
bool hypothesis_weaken(Hypothesis self, int step, Hypothesis *out);
/* An int or float as the class that it is in. */
Hypothesis hypothesis_bounded(Hypothesis self);
bool hypothesis_equal(Hypothesis a, Hypothesis b);
bool hypothesis_bounds_number(Hypothesis self);

Assumption hypothesis_assumption(Arena *arena, Hypothesis self);
/* Adds what the source has not proved to the terms of `guard`. */
void hypothesis_terms(Hypothesis self, const OperandValues *guard);

#endif
