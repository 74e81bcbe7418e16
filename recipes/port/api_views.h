/* Whether a program could tell a view from a copy. */
#ifndef NUMLIFT_RECIPES_PORT_API_VIEWS_H
#define NUMLIFT_RECIPES_PORT_API_VIEWS_H

#include "rewrite/engine/rewrite.h"

typedef struct {
    const Node *culprit; /* NULL when it cannot */
    const char *does;
    bool certain;    /* else the analysis merely lost sight of it */
    bool is_through; /* the change is made through the view */
} Hazard;

/* What may change either array while the other is still in use, `view` being made from `base`. */
Hazard hazard_of_view(const Node *view, const Node *base);
/* What may write to this new array. */
Hazard hazard_of_constant(const Node *array);
/* A store through this array, or else where it passes out of sight. */
Hazard hazard_of_writes(const Node *array);
/* The same, with the stores of the project's other files. */
Hazard hazard_of_writes_anywhere(const Node *array);
/* A parameter, or a view or an attribute of one. */
bool is_callers(const Node *node);
/* Of a reshape: whether it may be one that cuPyNumeric does by a view. */
bool may_only_add_axes(const Node *view, const Node *base);
/* Whether a library returns this view of an array that its callers hold, and may write to. */
bool is_handed_out(const Node *view, const Node *base);
/* That there is no such thing. */
void require_no_hazard(Rewrite *rw, Hazard hazard, const Node *view, const Node *base);
/* Of an `einsum`: it has one operand, and sums over no axis. */
bool only_picks_elements(const Node *call);

#endif
