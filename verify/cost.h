/* Time and memory, before and after. */
#ifndef NUMLIFT_VERIFY_COST_H
#define NUMLIFT_VERIFY_COST_H

#include "verify/comparison.h"

/* Fills in the verdict's costs from the two compared runs. It makes more runs, with no probes on
 * the changed code, when repeats were asked for or the new code seems too costly. */
bool cost_measure(const Comparison *comparison, Verdict *verdict);

#endif
