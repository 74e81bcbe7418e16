/* Code that is moved ahead of its time must not raise where the original went on, or raised
 * something else first. Either it cannot fail, or it was the first thing that the loop did. */
#ifndef NUMLIFT_RECIPES_FAILURE_H
#define NUMLIFT_RECIPES_FAILURE_H

#include "rewrite/engine/rewrite.h"

/* Whether it has a form for which require_infallible can hold. */
bool may_be_infallible(const Node *expression);
/* That evaluating it runs none of the user's code and raises nothing, given that its names have
 * values and that floating-point errors are not trapped. */
void require_infallible(Rewrite *self, const Node *anchor, Operand expression,
                        const char *sentence);
/* Whether `loop`, and those within it, only count and read names before they get to the node. */
bool is_evaluated_first(const Node *node, const Node *loop);

#endif
