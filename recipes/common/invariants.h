/* What a loop leaves as it is, and so may be evaluated once, before it. */
#ifndef NUMLIFT_RECIPES_INVARIANTS_H
#define NUMLIFT_RECIPES_INVARIANTS_H

#include "rewrite/engine/rewrite.h"

/* What in the loop may make the expression another array, as `u += v` does not; or NULL. */
const Node *rebinding_in(const Node *loop, const Node *array);
/* That an argument such as a size or a dtype can be evaluated once, before the loop. */
void require_steady(Rewrite *self, const Node *loop, const Node *argument);
/* That the attributes in it run no code, and so may be read once instead of on every pass. */
void require_plain_attributes(Rewrite *self, const Node *loop, const Node *expression);
/* That an array from the loop exists before it too. */
bool require_evaluable(Rewrite *self, const Node *loop, const Node *array);
/* That it also keeps its shape and dtype throughout. */
void require_steady_pattern(Rewrite *self, const Node *loop, const Node *array);
/* That `call`, which makes a new array like this one, gives the same before the loop as in it. */
void require_steady_copy(Rewrite *self, const Node *loop, const Node *call, const Node *array);
/* That the call is the first thing that the loop does, so it raises before it what it did in it. */
void require_first_act(Rewrite *self, const Node *loop, const Node *call);
/* That its variables have values before the loop. */
bool require_bound(Rewrite *self, const Node *loop, const Node *expression);
/* require_infallible, for what is moved before a loop. */
void require_harmless_early(Rewrite *self, const Node *anchor, Operand operand);

#endif
