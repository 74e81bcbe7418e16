/* How many elements `a[a > 0]` has depends on the data. That it was the same throughout one RUN
 * says nothing of the next, in which one element would be broadcast over a kept array. */
#ifndef NUMLIFT_RECIPES_SELECTION_H
#define NUMLIFT_RECIPES_SELECTION_H

#include "rewrite/engine/rewrite.h"

/* That no selection by value, and no count of values, made anew within `loop` sets the array's
 * length. It looks into the file's own functions; any other is taken to pass its arguments' lengths
 * on. */
void require_no_selection(Rewrite *self, const Node *loop, const Node *array);

#endif
