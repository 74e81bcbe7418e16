/* The four rules for runs at several processor counts; docs/verify.md states them. */
#ifndef NUMLIFT_VERIFY_REPRODUCIBILITY_REPRODUCIBILITY_H
#define NUMLIFT_VERIFY_REPRODUCIBILITY_REPRODUCIBILITY_H

#include "verify/comparison.h"

/* Follows a comparison at the first count, whose two runs must still be on disk. Fills in the
 * verdict's rules and lets them change its outcome. It does nothing unless counts were asked for
 * or the backend's run drew random numbers. */
bool reproducibility_check(const Comparison *comparison, Verdict *verdict);

#endif
