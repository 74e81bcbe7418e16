/* Two versions can agree on a backend and both be wrong there, so the new code's results are also
 * set against the original's on NumPy. Only verify/ sees this. */
#ifndef NUMLIFT_VERIFY_REFERENCE_H
#define NUMLIFT_VERIFY_REFERENCE_H

#include "verify/comparison.h"

/* Fills in the verdict's `reference`, and amends its outcome. The comparison's runs must still be
 * on disk. */
bool reference_check(const Comparison *comparison, Verdict *verdict);

#endif
