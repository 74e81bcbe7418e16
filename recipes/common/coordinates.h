/* The places at which a mask is true, as RR-mask and its rule look for them. */
#ifndef NUMLIFT_RECIPES_COORDINATES_H
#define NUMLIFT_RECIPES_COORDINATES_H

#include "rewrite/analysis/calls.h"

typedef struct {
    const Node *mask;
    bool one_axis; /* an array of positions, and no tuple of them */
} Coordinates;

/* `anything[0]`, as a load. */
bool is_first_item(const Node *node);
/* `nonzero(m)`, `where(m)`, `flatnonzero(m)`, or `[0]` of the first two. */
bool match_coordinates(const Node *node, Coordinates *out);

#endif
