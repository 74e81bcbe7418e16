/* What one pass of a loop works on, and so whether the loop is a cost or a time step. */
#ifndef NUMLIFT_ASSESS_PASSES_H
#define NUMLIFT_ASSESS_PASSES_H

#include "rewrite/analysis/likely/guess.h"

typedef enum {
    OVER_OTHER,
    OVER_FEW,     /* axes, components or ghost cells */
    OVER_STEPS,   /* each pass takes whole arrays further */
    OVER_CELLS,   /* by index, an element at a time */
    OVER_ROWS,    /* by index, a row, column or window at a time */
    OVER_MEMBERS, /* by iterating over an array */
} Over;

typedef struct Passes {
    Over over;
    const Node *array; /* for the last three: the one to name */
} Passes;

/* Of a `for`, a `while` or a comprehension. */
const Passes *passes_of(const Node *loop);
/* The outermost loop of the same function that takes arrays apart and repeats the node, or NULL. */
const Node *piecemeal_loop_around(const Node *node);

/* What a `for` or a comprehension's first clause goes through; NULL for a `while`. */
const Node *iterable_of(const Node *loop);
/* A range, under any of its names and wrappers. */
bool is_counting(const Node *iterable);
/* The next loop or comprehension of the same function that repeats the node, or NULL. */
const Node *loop_around(const Node *node);

#endif
