/* Making an array ahead of its time: its size, dtype and fill must be valid there too. */
#ifndef NUMLIFT_RECIPES_ALLOCATION_H
#define NUMLIFT_RECIPES_ALLOCATION_H

#include "rewrite/engine/rewrite.h"

/* That making the call's array before the loop raises nothing that the original would not have.
 * `size` is NULL if it takes its shape from another array. */
void require_safe_allocation(Rewrite *self, const Node *loop, const Node *call, const Node *size);

#endif
