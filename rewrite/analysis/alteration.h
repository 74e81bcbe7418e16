/* Code that cannot be seen may set the shape, dtype or flags of an array that it can reach, which
 * changes a value without a new binding. Where only the project's code and known libraries run,
 * Module.alters_arrays answers for it. A library may be handed any function. */
#ifndef NUMLIFT_ANALYSIS_ALTERATION_H
#define NUMLIFT_ANALYSIS_ALTERATION_H

#include "rewrite/analysis/flow.h"

/* These ask about a reference where it stands, or else just before the step. */

/* Since one of the bindings that reach it. */
bool may_be_altered(const Node *reference, const Step *before);
/* Since `first`, a statement or expression before it, began. */
bool may_be_altered_since(const Node *first, const Node *reference, const Step *before);

#endif
