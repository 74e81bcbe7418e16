/* The lengths of the axes that values had within one pass. */
#ifndef NUMLIFT_RECIPES_LOOPS_PASSES_ROWS_H
#define NUMLIFT_RECIPES_LOOPS_PASSES_ROWS_H

#include "recipes/loops/ir/nest.h"

/* By inner axis, from the last. */
typedef struct {
    Linear lengths[MAX_INNER];
    bool has[MAX_INNER]; /* false for an axis that it lacks, or that broadcasts */
} Extents;

typedef struct RowWalk RowWalk;

/* One for an axis that it lacks. */
Linear extent_at(Extents self, int axis);
/* The length of a slice with these limits, which may be NULL. */
Linear rows_cut(RowWalk *self, Expr *start, Expr *stop, Linear length);
void rows_index(RowWalk *self, Expr *index, Linear length);
/* Unless these hold, both forms raise. */
void rows_equate(RowWalk *self, Linear a, Linear b);
/* Unless this holds, the two forms differ. */
void rows_demand(RowWalk *self, Linear small, Linear large);

#endif
