/* How large arrays are, by folding the constants in the source. Unlike rewrite/analysis, this
 * proves nothing: where several values may arrive it takes the largest, and no rewrite may rest on
 * it. */
#ifndef NUMLIFT_ASSESS_ESTIMATE_H
#define NUMLIFT_ASSESS_ESTIMATE_H

#include "rewrite/analysis/module.h"
#include "rewrite/library/dtype.h"

enum { MOST_AXES = 8 };

typedef enum {
    EST_UNKNOWN,
    EST_INERT, /* None, text, a random generator: no array, and no number */
    EST_SCALAR,
    EST_SEQUENCE,
    EST_ARRAY,
} EstimateKind;

typedef struct Estimate {
    EstimateKind kind;
    /* It comes from a default or from one caller's argument, so other runs may well be larger. */
    bool is_example;
    int count;                    /* of an array's axes, or of a sequence's items */
    int item_bytes;               /* of an array */
    double number;                /* of a scalar; NaN when it is not known */
    const double *lengths;        /* of an array's axes; likewise */
    const struct Estimate *items; /* of a sequence */
} Estimate;

typedef struct Estimator Estimator;

Estimator *estimator_new(Module *module);
Estimate estimate_of(Estimator *self, const Node *expression);
/* NaN unless it is an array whose lengths are all known. */
double estimate_elements(Estimate self);

/* Those of a float64, when the dtype is not known. */
int item_bytes_of(Dtypes dtype);

#endif
