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

/* Makes the array the loop's own, given that `statement` replaces it on every pass. */
void copy_before_loop(Rewrite *self, const Node *loop, const Node *statement, const Node *array);
/* That the variable that `statement` binds may get its value before `loop` instead. */
void require_old_value_unused(Rewrite *self, const Node *statement, const Node *loop);
/* That the variable can keep its array from pass to pass. Also makes the handover a swap. */
void keep_buffer(Rewrite *self, Hoist hoist);
/* That the array which the variable has just before the statement can take the new value. */
void reuse_buffer(Rewrite *self, const Node *statement);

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
/* That making the call's array before the loop raises nothing that the original would not have.
 * `size` is NULL if it takes its shape from another array. */
void require_safe_allocation(Rewrite *self, const Node *loop, const Node *call, const Node *size);

#endif
