/* The parts of RR-api. Each proposes rewrites at a node, if it has any for it. */
#ifndef NUMLIFT_RECIPES_PORT_API_FORMS_H
#define NUMLIFT_RECIPES_PORT_API_FORMS_H

#include "recipes/port/api_library.h"
#include "rewrite/analysis/location/analysis.h"

void mend_step(RecipeContext *context, const Node *subscript, Gap gap);
void mend_missing(RecipeContext *context, const Node *node, Gap gap);
void mend_keyword(RecipeContext *context, const Node *call, Gap gap);
/* `order=`, and the functions that only choose a layout. Whether the call is one of those. */
bool mend_layout(RecipeContext *context, const Node *call);
/* Calls that cuPyNumeric has, but with another result or in some modes only. */
void mend_difference(RecipeContext *context, const Node *node);
/* `np.mgrid[0:1:5j]` */
void mend_grid(RecipeContext *context, const Node *subscript);
/* What counts on a view that is a copy on cuPyNumeric, and stores to an array's attributes. */
void watch_copy(RecipeContext *context, const Node *view, const Node *base, FunctionId id);
void watch_attribute(RecipeContext *context, const Node *attribute);

bool is_plain_array(const RecipeContext *context, const Node *node);
/* Whether an array is known to get there, perhaps among other things. */
bool may_be_array(const RecipeContext *context, const Node *node);
/* A data frame, a masked array or the like, whose calls RR-import leaves to NumPy. */
bool stays_on_host(const RecipeContext *context, const Node *node);

/* Rewrites a call as one of the helper, which is first given NumPy's `leading` unless that is NULL.
 * `name` is the table's. */
Rewrite *write_helper_call(RecipeContext *context, const Node *call, const char *name,
                           const char *helper, const char *leading);
/* The receiver, if the call is of a method and not of a module's function. */
const Node *method_receiver(const Node *call);
bool is_text(const Node *node, const char *words);
void remove_argument(Rewrite *rw, const Node *argument);

#endif
