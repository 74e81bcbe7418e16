/* The parts of RR-api. Each proposes rewrites at a node, if it has any for it. */
#ifndef NUMLIFT_RECIPES_PORT_API_FORMS_H
#define NUMLIFT_RECIPES_PORT_API_FORMS_H

#include "recipes/port/api_library.h"
#include "rewrite/facts/gaps.h"

void mend_step(Finder *finder, const Node *subscript, Gap gap);
void mend_missing(Finder *finder, const Node *node, Gap gap);
void mend_keyword(Finder *finder, const Node *call, Gap gap);
/* `order=`, and the functions that only choose a layout. Whether the call is one of those. */
bool mend_layout(Finder *finder, const Node *call);
/* Calls that cuPyNumeric has, but with another result or in some modes only. */
void mend_difference(Finder *finder, const Node *call);

/* Rewrites a call as one of the helper, which is first given NumPy's `leading` unless that is NULL.
 * `name` is the table's. */
Rewrite *write_helper_call(Finder *finder, const Node *call, const char *name, const char *helper,
                           const char *leading);
/* The receiver, if the call is of a method and not of a module's function. */
const Node *method_receiver(const Node *call);
/* That the node is an array or one of its scalars; if it is not, there is no site. */
void require_array_or_scalar(Rewrite *rw, const Node *node);
bool is_text(const Node *node, const char *words);
void remove_argument(Rewrite *rw, const Node *argument);

#endif
