/* The integers on which a nest's bounds depend, as operands of a condition.
 *
 * Where they depend on the index of a loop around the nest, the question is put for all its passes.
 * A RUN then has one case to record, and not one for each pass. */
#ifndef NUMLIFT_RECIPES_LOOPS_PASSES_GEOMETRY_H
#define NUMLIFT_RECIPES_LOOPS_PASSES_GEOMETRY_H

#include "recipes/loops/ir/nest.h"

/* Rows longer than this are no vector or stencil, and a table of them would be large. */
enum { SHORT_ROW = 16 };

typedef struct {
    int variable;
    Linear start, stop;
} OuterLoop;

/* `n // 2`, which is a variable of its own. */
typedef struct {
    int variable;
    Linear dividend;
    int64_t divisor;
} Quotient;

typedef struct {
    Nest *nest;
    Vec(Quotient) quotients;
    const Node *outermost; /* of the loops in `outer`, or the nest */
    RowConditionList rows;
    size_t own_variables; /* the rest only bound the loops around, or are dividends */
    Vec(OuterLoop) outer;
    Vec(Operand) operands;
    Vec(int) places;     /* for each variable, among the operands; -1 for an index */
    Vec(Linear) extents; /* of the inner axes of values that outgrow their arrays */
} Geometry;

Geometry *geometry_of(Nest *nest);

#endif
