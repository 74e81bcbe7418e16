/* Affine forms over integer variables, and whether a system of them can have a solution. */
#ifndef NUMLIFT_LOOPS_LINEAR_H
#define NUMLIFT_LOOPS_LINEAR_H

#include "base/vec.h"

#include <stdbool.h>
#include <stdint.h>

enum { MAX_TERMS = 8, MAX_CONSTRAINTS = 128 };

typedef struct {
    int variable;
    int64_t factor;
} LinearTerm;

/* The terms keep the order in which they were added, which is the author's. */
typedef struct {
    int count;
    bool broken; /* it outgrew its terms or its numbers, and says nothing */
    int64_t constant;
    LinearTerm terms[MAX_TERMS];
} Linear;

typedef Vec(Linear) LinearList;

Linear linear_constant(int64_t value);
Linear linear_variable(int variable);
/* a + factor * b */
Linear linear_add(Linear a, Linear b, int64_t factor);
Linear linear_shift(Linear self, int64_t offset);
Linear linear_substitute(Linear self, int variable, Linear value);
int64_t linear_factor(Linear self, int variable);
bool linear_is_constant(Linear self);
/* Whether a - b is a constant, which `out` then gets. */
bool linear_distance(Linear a, Linear b, int64_t *out);

typedef struct {
    Linear form; /* is zero, or else at least zero */
    bool is_equality;
} Constraint;

/* Lowering `count` takes the latest constraints back. One that does not fit is left out, which can
 * only add solutions. */
typedef struct {
    int count;
    Constraint constraints[MAX_CONSTRAINTS];
} System;

void system_at_most(System *self, Linear a, Linear b);
void system_below(System *self, Linear a, Linear b);
void system_equate(System *self, Linear a, Linear b);
/* False is a proof that no integers satisfy it. True is not a proof that some do. */
bool system_may_hold(const System *self);
/* The same with a < b added for the moment. */
bool system_allows_below(System *self, Linear a, Linear b);

#endif
