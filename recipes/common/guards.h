/* Conditions that a guard can test where the source does not prove them, and guards' extents. */
#ifndef NUMLIFT_RECIPES_GUARDS_H
#define NUMLIFT_RECIPES_GUARDS_H

#include "rewrite/engine/rewrite.h"

/* Whether the array's first axis, or every axis, has a length of at least one. */
Truth has_items(const Module *module, Value array);
Truth has_elements(const Module *module, Value array);
/* Whether it lies in memory as a new array would. */
Truth is_in_c_order(Value array);

/* That has_items() holds. */
void require_items(Rewrite *self, const Node *anchor, Operand array);
/* That NumPy is not set to raise on floating-point errors, which the new code meets at other
 * times, or not at all. */
void require_lenient(Rewrite *self, const Node *anchor);
/* That the variable's function has not been replaced. `function` is how the guard gets at it. */
void require_own_function(Rewrite *self, const Node *anchor, const Symbol *symbol,
                          const char *function);
/* That nothing can tell that a variable has not got its value yet, if `statement`'s loop raises. */
void require_unseen_after_error(Rewrite *self, const Node *statement, const Node *variable);

/* Whether it is a run of one block's statements that a guard's fallback may repeat. */
bool is_worth_duplicating(const Node *first, const Node *last, int most_lines);
/* Allows a guard only around such a run. */
void allow_short_guard(Rewrite *self, const Node *first, const Node *last, int most_lines);

#endif
