/* Operands that cannot be followed, as the parameters of a function that only outsiders call. Each
 * is taken for an array, unless the way in which it is used shows otherwise. That is safe, since
 * the helpers that they are given to look at the type. */
#ifndef NUMLIFT_RECIPES_PORT_UNSEEN_H
#define NUMLIFT_RECIPES_PORT_UNSEEN_H

#include "rewrite/analysis/location/analysis.h"

bool may_be_unseen_array(const LocationAnalysis *locations, const Node *node);
/* Such an array, or arithmetic on one, that nothing shows to be a single number. A public
 * function's parameter counts, even if the project's own calls give it numbers. */
bool may_be_unseen_values(const LocationAnalysis *locations, const Node *node);
/* Whether one of the subscript's indices is that, and so may be any key at all. */
bool has_unseen_index(const LocationAnalysis *locations, const Node *subscript);
/* Such an array's sum, extreme or the like. */
bool is_unseen_total(const LocationAnalysis *locations, const Node *node);
/* Whether Python counts with it or branches on it, here or by way of arithmetic. */
bool is_used_singly(const Node *node);
/* The array within `_bounded(a)` and the like, or else the node itself. */
const Node *without_wrappers(const Node *node);

#endif
