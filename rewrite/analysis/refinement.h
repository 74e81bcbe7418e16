/* What a guard has tested, and so holds in the code behind it. */
#ifndef NUMLIFT_ANALYSIS_REFINEMENT_H
#define NUMLIFT_ANALYSIS_REFINEMENT_H

#include "rewrite/analysis/infer.h"

typedef struct {
    const Node *reference; /* a name, or attributes of one */
    Value value;
    const Node *shaped_as; /* another reference with the same shape, or NULL */
} Assumption;

/* They hold on entry to a run of statements of one block, or to one expression. */
typedef struct Refinement {
    const Node *first, *last;
    Vec(Assumption) assumptions;
} Refinement;

/* Narrows `known`, the value of a name or attribute that is being read, by the guards around it.
 * `assumed`, which may be NULL, is a guard that is not written yet. */
Value refined_value(const Inference *inference, const Refinement *assumed, const Node *reference,
                    Value known);

#endif
