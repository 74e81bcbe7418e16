/* Keeping one array for `name = value` over all the passes of a loop. */
#ifndef NUMLIFT_RECIPES_BUFFERS_H
#define NUMLIFT_RECIPES_BUFFERS_H

#include "rewrite/engine/rewrite.h"

typedef struct {
    const Node *statement; /* `name = value` */
    const Node *loop;      /* before which the array is made */
    const Node *handover;  /* a later `state = name` or `old, state = state, name`, which becomes a
                              swap; or NULL */
} Hoist;

typedef Vec(Hoist) HoistList;

/* The ways to try, outermost loop first. None unless the statement binds a variable in a loop. */
HoistList hoists_of(const Node *statement);
/* "before the loop", and which one when there is a choice. */
const char *hoist_phrase(Hoist hoist);

/* That the variable can keep its array from pass to pass. Also makes the handover a swap. */
void keep_buffer(Rewrite *self, Hoist hoist);
/* That the array which the variable has just before the statement can take the new value. */
void reuse_buffer(Rewrite *self, const Node *statement);

/* What in the loop may make the expression another array, as `u += v` does not; or NULL. */
const Node *rebinding_in(const Node *loop, const Node *array);
/* That an argument such as a size or a dtype can be evaluated once, before the loop. */
void require_steady(Rewrite *self, const Node *loop, const Node *argument);
/* That an expression from the loop can be evaluated before it too. */
bool require_evaluable(Rewrite *self, const Node *loop, const Node *array);
/* That an array exists before the loop, and keeps its shape and dtype throughout. */
void require_steady_pattern(Rewrite *self, const Node *loop, const Node *array);
/* That evaluating the call's arguments cannot fail where the original would not have. */
void require_safe_arguments(Rewrite *self, Hoist hoist, const Node *call);
/* That making `array`, of this size, cannot fail where the original would not have made it. */
void require_valid_size(Rewrite *self, Hoist hoist, const Node *array, const Node *size);

#endif
