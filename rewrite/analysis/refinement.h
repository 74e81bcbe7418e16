/* What a guard has tested, and so holds in the code behind it. */
#ifndef NUMLIFT_ANALYSIS_REFINEMENT_H
#define NUMLIFT_ANALYSIS_REFINEMENT_H

#include "rewrite/analysis/infer.h"

/* The classes of scalar that a guard's `_number` tests for. It also bounds their size. */
enum {
    TESTED_INT = DT_WEAK_INT | DT_INT64,
    TESTED_FLOAT = DT_WEAK_FLOAT | DT_FLOAT64,
    TESTED_REAL = TESTED_INT | TESTED_FLOAT,
};

#define LARGEST_TESTED_INT 0x1p40
#define LARGEST_TESTED_FLOAT 1e50

Value tested_number(Dtypes class);
/* A rank of 0 stands for any but that. */
Value tested_array(Arena *arena, int rank, Dtypes dtypes);

typedef struct {
    const Node *reference; /* a name, or attributes and literal items of one */
    Value value;
    const Node *shaped_as; /* another reference with the same shape, or NULL */
} Assumption;

/* They hold on entry to a run of statements of one block, or to one expression. */
typedef struct Refinement {
    const Node *first, *last;
    Vec(Assumption) assumptions;
    NodeList tests; /* of a guard that is in the text: the operands of its `and` */
} Refinement;

/* Narrows `known`, the value of a reference that is being read, by the guards around it.
 * `assumed`, which may be NULL, is a guard that is not written yet. */
Value refined_value(const Inference *inference, const Refinement *assumed, const Node *reference,
                    Value known);

/* Whether the node is on the fast side of a guard that is in the text. */
bool is_behind_guard(const Node *node);
/* The innermost such guard, or NULL. */
const Refinement *guard_around(const Node *node);
/* Whether it has tested that floating-point errors do not raise. */
bool has_tested_traps(const Refinement *self);
/* Whether it has tested that the two share no memory. */
bool has_tested_apart(const Refinement *self, const Node *a, const Node *b);

#endif
