/* Whether an expression can raise. One that cannot may be skipped, or worked out later. */
#ifndef NUMLIFT_RECIPES_RAISING_H
#define NUMLIFT_RECIPES_RAISING_H

#include "rewrite/engine/rewrite.h"

/* Covers arithmetic on arrays and numbers, plain slices, reductions, and conversions to float. */
void require_never_raises(Rewrite *self, const Node *statement, const Node *expression);

#endif
