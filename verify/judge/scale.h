/* The size and the precision of a program's data, which a lone number does not tell. It is worked
 * out when first asked for. */
#ifndef NUMLIFT_VERIFY_JUDGE_SCALE_H
#define NUMLIFT_VERIFY_JUDGE_SCALE_H

#include "verify/judge/saved_run.h"
#include "verify/judge/tolerance.h"

typedef struct {
    const SavedRun *original;
    const SavedRun *rounded; /* may be NULL */
    StringList stores;

    bool is_known;
    double size;
    bool has_singles, has_double_arrays;
    DoubleList singles, doubles; /* a sample of the magnitudes of each precision, in order */
} Scale;

/* Up to here, an error in a value of that size and precision is small beside the data that it can
 * have come from. `self` may be NULL, here and below. */
double scale_small_error(Scale *self, double size, double epsilon);
/* The dtype to judge a pair of doubles by: `float()` of a float32 is still a float32. */
const char *scale_dtype_of_numbers(Scale *self, double old, double new);
/* Likewise for a pair of printed numbers. */
const char *scale_dtype_of_tokens(Scale *self, const char *old, const char *new);

#endif
