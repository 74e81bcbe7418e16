/* Proves inequalities about a nest, for one set of values. What cannot be proved is left to the
 * guard, as inequalities between what is known on entry. */
#ifndef NUMLIFT_RECIPES_LOOPS_PASSES_PROOF_H
#define NUMLIFT_RECIPES_LOOPS_PASSES_PROOF_H

#include "recipes/loops/passes/geometry.h"

typedef struct {
    const Geometry *geometry;
    Linear *values; /* of each variable */
    System system;
    int given; /* how many of the constraints hold throughout */
    Truth truth;
    const OperandValues *inputs;
    bool knows_outer;   /* the bounds of the loops around are integers that do not wrap */
    Vec(Linear) wanted; /* each is at least zero, if the guard says so */
} Proof;

Linear proof_resolve(const Proof *self, Linear form);
void proof_begin(Proof *self, const OperandValues *values);
void proof_assume_at_most(Proof *self, Linear a, Linear b);
/* The loops that stay, and of the vector loops those in `running`. */
void proof_assume_inside(Proof *self, const Loop *loop, Axes running);
/* Leaves it to the guard that `form` is at least zero: on the pass where it is least. */
void proof_want(Proof *self, Linear form);
/* Whether a <= b, given what has been assumed. */
Truth proof_is_at_most(Proof *self, Linear a, Linear b);
void proof_require(Proof *self, Linear a, Linear b);
/* Gives the guard what was wanted. An element is loaded only once its subscript has been tested. */
Truth proof_end(Proof *self);

#endif
