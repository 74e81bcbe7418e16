/* The real numbers that a value may be. Rounding to nearest is monotonic, so doing an operation on
 * the ends in double precision bounds what the program computes in it. */
#ifndef NUMLIFT_ANALYSIS_INTERVALS_H
#define NUMLIFT_ANALYSIS_INTERVALS_H

#include "rewrite/analysis/module.h"
#include "rewrite/library/api.h"

/* The ends are included, and may be infinite. A NaN is not counted as a number outside them. */
typedef struct {
    double low, high;
    bool has_nan;
} Interval;

extern const Interval ANY_NUMBER;

Interval interval_between(double low, double high);
Interval interval_join(Interval a, Interval b);
Interval interval_meet(Interval a, Interval b);
bool interval_equal(Interval a, Interval b);
bool interval_is_within(Interval self, Interval outer);
bool interval_has_zero(Interval self);
double interval_magnitude(Interval self);

/* Of Python's numbers or of doubles, given that the operation does not raise. */
Interval interval_of_operation(Operator op, Interval a, Interval b);
Interval interval_squared(Interval self);
/* `function` is NumPy's. */
Interval interval_of_function(FunctionId function, Interval argument);
/* All that an integer or boolean dtype holds; any number for the rest. */
Interval interval_of_dtype(Dtypes dtype);
/* The arguments for which a function of one number raises nothing, or a part of them. */
Interval interval_of_domain(Domain domain);

/* What the source proves of a number, as it would be just before `statement`; or with NULL where it
 * stands. */
Interval interval_before(const Node *number, const Node *statement);

#endif
