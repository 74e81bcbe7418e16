/* Compiled code reports nothing, so its kernels also run as plain Python, for their lines to be
 * seen. It is still the compiled run that is compared. */
#ifndef NUMLIFT_VERIFY_UNCOMPILED_H
#define NUMLIFT_VERIFY_UNCOMPILED_H

#include "verify/comparison.h"

/* Fills in Comparison.reached_uncompiled, if the new code has run kernels. The run ends once it
 * has reached all of their lines. */
bool uncompiled_reach(Comparison *comparison);

#endif
