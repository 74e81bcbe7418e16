/* Compares code that draws on the device with the original on NumPy, value for value, by having
 * the host make its draws. That is sound only if both then draw the very same numbers. */
#ifndef NUMLIFT_VERIFY_SAME_DRAWS_H
#define NUMLIFT_VERIFY_SAME_DRAWS_H

#include "verify/reproducibility/study.h"

/* If they do, it sets the verdict's `reference`; and if the results then differ, the verdict's
 * first difference and `difference`, which explains it. */
bool same_draws_check(Study *study, Verdict *verdict, const char **difference);

#endif
