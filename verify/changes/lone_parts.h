/* Finds the specimens in code that has no counterpart in the other version: each part whose value
 * may be lost while that of the whole is not. Those are the terms of a sum, the arms and bounds of
 * a selection, and comparisons. */
#ifndef NUMLIFT_VERIFY_CHANGES_LONE_PARTS_H
#define NUMLIFT_VERIFY_CHANGES_LONE_PARTS_H

#include "base/string_set.h"
#include "rewrite/library/api.h"
#include "verify/changes/specimens.h"

/* `known` has the canonical forms of what the other version has too, and so is no specimen. Returns
 * whether it found any within the expression. */
bool lone_parts_add_within(Specimens *specimens, const Node *expression, const StringSet *known);
/* Those within it, or else the whole. */
void lone_parts_add(Specimens *specimens, const Node *expression, const StringSet *known,
                    unsigned flags);
void lone_parts_add_comparison(Specimens *specimens, const Node *comparison);

/* The row of the function that a call seems to be of. */
const Api *called_row(const Node *call);
/* Whether it is an argument of `where` or `clip`, say, that the call may or may not take. */
bool is_choice(const Node *node);
/* Whether it reads only the shape of an array, as `len(a)` and `np.zeros_like(a)` do. */
bool reads_shape(const Node *node);
/* The `+` or `-` of two operands. */
bool is_sum(const Node *node);
/* A literal, with or without a sign. */
bool is_number(const Node *node);

#endif
