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

#endif
