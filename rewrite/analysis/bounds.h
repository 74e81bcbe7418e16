/* The least and the most that an integer can be, where that is cheap to prove. */
#ifndef NUMLIFT_ANALYSIS_BOUNDS_H
#define NUMLIFT_ANALYSIS_BOUNDS_H

#include "rewrite/analysis/module.h"
#include "rewrite/analysis/shape.h"

/* Inclusive. INT64_MIN and INT64_MAX stand for no bound. */
typedef struct {
    int64_t least, most;
} Bounds;

/* Of an expression where it stands. None unless it is surely a Python int. */
Bounds integer_bounds(const Node *expression);
/* Of a number from the module's general analyses. */
Bounds dim_bounds(const Module *module, Dim dim);
/* The same for a length, which is never negative. */
Bounds length_bounds(const Module *module, Dim length);

Bounds bounds_join(Bounds a, Bounds b);
void bound_atom(Module *module, Atom atom, Bounds bounds);

#endif
