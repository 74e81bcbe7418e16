/* Conditions that several recipes share. */
#ifndef NUMLIFT_RECIPES_CONDITIONS_H
#define NUMLIFT_RECIPES_CONDITIONS_H

#include "rewrite/engine/rewrite.h"

/* `u`, `self.grid.u`: something that can be written again without computing anything. */
bool is_reference(const Node *node);
/* Whether the expression certainly makes something new, and no view. */
bool is_computed(const Node *node);
/* The largest references in an expression that may stand for arrays, each spelling once. */
NodeList references_in(const Node *expression);

/* The expressions that the statement itself evaluates, outside of lambdas and strings. */
NodeList expressions_in(const Node *statement);
/* Whether it is evaluated exactly once each time that its statement runs. */
bool is_always_evaluated(const Node *expression);
bool calls_unlisted_code(const Node *expression);

/* A plain array with at least one axis. */
void require_array(Rewrite *self, const Node *anchor, Operand operand, FactRole role);
void require_integer(Rewrite *self, const Node *anchor, Operand operand);
/* That `result` can be stored in `target` just as it is. */
void require_fits(Rewrite *self, const Node *anchor, Operand target, Operand result);
/* The same for a target that is only a pattern for the real one, and so may be read-only. */
void require_alike(Rewrite *self, const Node *anchor, Operand pattern, Operand result);

/* That it is C-contiguous. Flags, `ravel` and the rounding of sums tell other layouts apart. */
void require_row_order(Rewrite *self, const Node *anchor, Operand array);

/* That nothing else can see the variable's array just before the statement. See holder_of. */
void require_unshared(Rewrite *self, const Node *statement, const Symbol *symbol,
                      const Node *renewed_at, const Symbol *ignored);
bool is_unshared(const Node *statement, const Symbol *symbol);
/* The array that the step stores into, if that is all that it changes; else NULL. */
const Node *sole_store(const Step *step);
/* That the steps neither rebind nor write to anything that the expression reads. */
void require_unchanged(Rewrite *self, StepList steps, const Node *expression, const char *when);
/* Whether any code could look at the array, or with `is_variable` at the variable, after the
 * statement raises. */
bool is_seen_after_error(const Node *statement, const Node *reference, bool is_variable);
/* That no handler can see an array that an exception left half written. */
void require_no_handler(Rewrite *self, const Node *statement);
/* Whether any code could look at the variable or attribute itself, after the statement raises. */
bool is_named_after_error(const Node *statement, const Node *reference);

/* Lets the rewrite have a guard around this loop, or one further out, if that is worth its lines.
 * With NULL it may have none. */
void allow_loop_guard(Rewrite *self, const Node *loop);

/* Whether the source shows that the loop makes at least one pass. */
bool is_always_entered(const Node *loop);
/* That `expression` is evaluated each time that the loop around it starts. */
void require_entered(Rewrite *self, const Node *loop, const Node *expression);

#endif
