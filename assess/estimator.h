/* What the parts of the estimate share. */
#ifndef NUMLIFT_ASSESS_ESTIMATOR_H
#define NUMLIFT_ASSESS_ESTIMATOR_H

#include "assess/estimate.h"

#include <math.h>

enum { DOUBLE_BYTES = 8 };

typedef struct {
    const Module *module;
    Estimate **by_node;
} EstimateTable;

struct Estimator {
    Arena *arena;
    Module *module;
    Vec(EstimateTable) tables; /* callers and constants may be in other files */
    Map imported;              /* a module's dotted name to its Module *, or to the estimator */
    int depth;
};

static inline Estimate estimate_kind(EstimateKind kind)
{
    return (Estimate){.kind = kind, .number = NAN};
}

Estimate estimate_scalar(double number, bool is_example);
/* With no axes, a scalar. Copies the lengths. */
Estimate estimate_array(Estimator *self, int rank, const double *lengths, Estimate like);
Estimate estimate_sequence(Estimator *self, int count, const Estimate *items);
/* Where either may arrive. */
Estimate estimate_join(Estimator *self, Estimate a, Estimate b);
Estimate estimate_broadcast(Estimator *self, Estimate a, Estimate b);
Estimate estimate_product(Estimator *self, Estimate a, Estimate b);
Estimate estimate_transposed(Estimator *self, Estimate array);
/* What np.asarray makes of it. */
Estimate estimate_as_array(Estimator *self, Estimate value);

Estimate estimate_name(Estimator *self, const Node *name);
/* An attribute that no array has: of an object, of parsed arguments, or of another module. */
Estimate estimate_field(Estimator *self, const Node *attribute);
Estimate estimate_returned(Estimator *self, const Node *function);
Estimate estimate_call(Estimator *self, const Node *call);

#endif
