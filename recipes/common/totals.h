/* A term added up over the items of an array, by a loop or by a generator expression. */
#ifndef NUMLIFT_RECIPES_TOTALS_H
#define NUMLIFT_RECIPES_TOTALS_H

#include "rewrite/engine/rewrite.h"

/* Narrower numbers wrap or round in a way that depends on how they are added up. */
enum { WIDE = DT_INT64 | DT_FLOAT64 | DT_COMPLEX128 };

/* Whether a sum over its first axis is laid out as adding up its items would be. */
Truth sums_in_order(Value array);
/* Whether a NumPy bool does as well there as Python's. */
bool only_truth_matters(const Node *node);
/* That it does, or that the builtin `bool` is in sight. */
void require_truth(Rewrite *self, const Node *node);

void total_over_loop(RecipeContext *context, const Node *loop);
/* `call` is one of sum, any or all. */
void total_over_generator(RecipeContext *context, const Node *call);

#endif
