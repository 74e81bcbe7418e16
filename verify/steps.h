/* Follows a difference over the steps of a changed loop, of which the first runs saved nothing. */
#ifndef NUMLIFT_VERIFY_STEPS_H
#define NUMLIFT_VERIFY_STEPS_H

#include "verify/comparison.h"

/* Where the options ask for it and the verdict's difference has no growth, both sides run again. */
bool steps_trace(const Comparison *comparison, Verdict *verdict);

#endif
